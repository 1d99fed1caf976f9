import type { PlanStep } from '../../contracts/plans.ts';
import type { CallRef, HelperStart } from '../../contracts/workflows.ts';
import { writeLog, type Log } from '../events/log.ts';
import { jsonb, type Database, type Row } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { truncate } from '../platform/text.ts';
import { replyIdOf, rootOf, workflowIdOf, type ActiveRun, type OpenCall } from '../runs/active-run.ts';
import { hasFreePlace } from '../runs/admission.ts';
import type { Entry } from '../runs/transcript.ts';
import type { Delegation, HelperReport } from '../tools/tool.ts';
import { Parked, resultOrPark } from '../waits/call-waits.ts';
import type { Agent } from './agent.ts';
import { findPlan } from './plans.ts';
import type { Setup } from './setup/setup.ts';
import { skillsForHelper } from './skills.ts';

/** Each that waits for its turn looks again whenever another ends, and all of that is in one history. */
const MAX_IN_ONE_REPLY = 64;
const BRIEFING_LENGTH = 12_000;

/** A sub-agent is a run like any other, in a conversation of its own that shares its parent's sandbox. */
export async function awaitHelper(
  { db, transcripts }: Agent,
  ref: CallRef,
  { run, setup }: { run: ActiveRun; setup: Setup },
  { task, role, step }: Delegation,
): Promise<HelperReport> {
  const id = ref.callId;
  // In this order, so that a step which ends meanwhile is in one or the other.
  const open = step ? await db.selectFrom('openCalls').selectAll().where('runId', '=', run.id).execute() : [];
  const entries = step ? await transcripts.read(run) : [];

  return resultOrPark(db, ref, async (log, call): Promise<HelperReport | Parked> => {
    const helpers = log.tx.selectFrom('runs').selectAll();
    const helper = await helpers.where('parentCallId', '=', id).executeTakeFirst();
    if (helper?.status === 'running') return new Parked({ on: 'helpers', id, helper: startOf(helper, role) });
    if (helper) return reportOf(log.tx, helper);

    if (call.position >= MAX_IN_ONE_REPLY) {
      throw new Refusal(
        'invalid',
        `Not started: one reply can delegate at most ${MAX_IN_ONE_REPLY} tasks. Delegate it again.`,
      );
    }
    if (!setup.roles.includes(role)) {
      throw new Refusal('invalid', `There is no role "${role}". The roles are ${setup.roles.join(', ')}.`);
    }
    const needed = step ? dependenciesOf(entries, step) : [];
    const working = await helpers
      .where((eb) => eb.and({ rootRunId: rootOf(run).runId, parentRunId: run.id, status: 'running' }))
      .execute();
    // One may always start, in the place that its waiting parent leaves, so that a full workspace still moves.
    const isFull = working.length >= setup.limits.helpers || (working.length > 0 && !(await hasFreePlace(log.tx, run)));
    if (isFull || needed.some((other) => isUnderWay(other, call, open))) {
      return new Parked({ on: 'helpers', id });
    }
    const briefing = [task, ...needed.map((other) => resultOf(other, run, entries))].join('\n\n');
    const runId = await startHelper(log, run, call, role, briefing);
    return new Parked({ on: 'helpers', id, helper: { runId, role } });
  });
}

function startOf(helper: Row<'runs'>, role: string): HelperStart {
  const { id: runId, execution, step } = helper;
  if (execution === 0 && step === 0) return { runId, role };
  return { runId, role, restart: { workflowId: workflowIdOf(helper), execution, step: Math.max(step, 1) } };
}

async function startHelper(log: Log, parent: ActiveRun, call: OpenCall, role: string, task: string): Promise<string> {
  const { tx } = log;
  const { workspaceId, memberId, sandboxId, trigger } = parent;
  const root = rootOf(parent);
  const runId = newId('run');
  const own = await tx
    .insertInto('conversations')
    .values({
      id: newId('cnv'),
      workspaceId,
      memberId,
      sandboxId,
      role,
      kind: parent.kind,
      modelChoice: jsonb(parent.modelChoice),
      rootId: root.conversationId,
      title: role,
      titleSource: 'member',
      skills: jsonb(skillsForHelper(parent, runId)),
    })
    .returningAll()
    .executeTakeFirstOrThrow();
  await tx
    .insertInto('runs')
    .values({
      id: runId,
      workspaceId,
      memberId,
      trigger,
      conversationId: own.id,
      status: 'running',
      parentRunId: parent.id,
      parentConversationId: parent.conversationId,
      parentCallId: call.id,
      rootRunId: root.runId,
      rootConversationId: root.conversationId,
      depth: parent.depth + 1,
    })
    .execute();
  await writeLog(tx, own, (ownLog) => {
    ownLog.addEvent(runId, { type: 'run.started', memberId });
    ownLog.addMessage(runId, { id: newId('msg'), role: 'user', memberId, text: task, attachments: [] });
  });
  log.addEvent(parent.id, { type: 'helper.started', callId: call.id, helperRunId: runId, role });
  return runId;
}

async function reportOf(db: Database, { id: runId, status, step, error }: Row<'runs'>): Promise<HelperReport> {
  if (status !== 'completed') {
    const ending = status === 'failed' ? `failed after ${step} steps: ${error}` : `was stopped after ${step} steps.`;
    return { runId, failed: true, text: `The helper ${ending}\nFiles that it wrote are still there.` };
  }
  const reply = db.selectFrom('messages').select('text').where('id', '=', replyIdOf(runId, step));
  return { runId, failed: false, text: (await reply.executeTakeFirstOrThrow()).text };
}

function dependenciesOf(entries: Entry[], stepId: string): PlanStep[] {
  const steps = findPlan(entries)?.plan.steps ?? [];
  const step = steps.find(({ id }) => id === stepId);
  if (!step)
    throw new Refusal('invalid', `The plan has no step "${stepId}". Add it with update_plan, or leave \`step\` out.`);
  return steps.filter(({ id, status }) => step.depends_on?.includes(id) && status !== 'skipped');
}

/** A later call counts only if nothing between the two has to wait for this one. */
function isUnderWay({ id }: PlanStep, own: OpenCall, open: OpenCall[]): boolean {
  const barrier = Math.min(
    ...open
      .filter(({ name, position }) => name !== 'delegate' && position > own.position)
      .map(({ position }) => position),
  );
  return open.some((call) => call.name === 'delegate' && call.position < barrier && stepOf(call) === id);
}

function stepOf(call: OpenCall): unknown {
  try {
    return (JSON.parse(call.arguments) as { step?: unknown }).step;
  } catch {
    return undefined;
  }
}

/** A new plan tends to reuse the ids of an old one, so an earlier run's report counts only for the same title. */
function findReport({ id, title }: PlanStep, run: ActiveRun, entries: Entry[]): Entry | undefined {
  return entries.findLast(({ runId, message }, index) => {
    if (message.role !== 'tool' || message.failed) return false;
    if (message.view?.kind !== 'helper' || message.view.step !== id) return false;
    if (runId === run.id) return true;
    return findPlan(entries.slice(0, index))?.plan.steps.some((step) => step.id === id && step.title === title);
  });
}

function resultOf(step: PlanStep, run: ActiveRun, entries: Entry[]): string {
  const { id, title, status, result } = step;
  const report = findReport(step, run, entries)?.message;
  if (!report && status !== 'done') {
    throw new Refusal(
      'invalid',
      `Not started: it depends on step "${id}", which is not done. Do that first, or revise the plan.`,
    );
  }
  return `Result of the earlier step "${title}":\n${truncate(result ?? report?.text ?? 'Done.', BRIEFING_LENGTH)}`;
}
