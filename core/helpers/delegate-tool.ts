import { z } from 'zod';
import type { HelperStart } from '../../contracts/workflows.ts';
import { readMessageText } from '../conversations/messages.ts';
import { writeLog, type Log } from '../events/log.ts';
import { jsonb, type Database, type Row } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import type { Services } from '../platform/services.ts';
import { replyIdOf, rootOf, workflowIdOf, type ActiveRun, type OpenCall } from '../runs/active-run.ts';
import { hasFreePlace } from '../runs/admission.ts';
import { findOpenCalls } from '../runs/interrupted-calls.ts';
import { DEFAULT_ROLE } from '../runs/roles.ts';
import { skillsForHelper } from '../skills/in-runs.ts';
import { defineTool, type Tool, type ToolResult } from '../tools/tool.ts';
import { finishOrWait } from '../waits/call-waits.ts';
import { dependenciesOf, isUnderWay, resultOf } from './plan-steps.ts';

/** Each that waits for its turn looks again whenever another ends, and all of that is in one history. */
const MAX_IN_ONE_REPLY = 64;
const TOO_MANY = `Not started: one reply can delegate at most ${MAX_IN_ONE_REPLY} tasks. Delegate it again.`;

/** A helper is a run like any other, in a conversation of its own that shares its parent's sandbox. */
export const createDelegate = ({ db }: Pick<Services, 'db'>): Tool =>
  defineTool({
    name: 'delegate',
    description: [
      'Hand a task to a helper agent and get its report. Calls in one reply run at the same time.',
      'The helper shares your files but sees nothing of this conversation, so say all that it needs:',
      'the goal, what is known, where to save files, and what to report.',
    ].join(' '),
    input: z.object({
      task: z.string().min(1),
      role: z.string().optional().describe('By default, general.'),
      step: z
        .string()
        .optional()
        .describe('The id of a plan step. The helper gets the results of the steps it depends on.'),
    }),
    effect: 'none',
    delegates: true,
    isOffered: ({ depth }, { limits }) => depth < limits.depth,
    guidance: {
      section: ({ roles }) => [
        'Helpers',
        'Delegate parts that are large and independent, several in one reply. Do small things yourself.',
        'Helpers share your files, so give each its own. Check what they report before you rely on it.',
        ...roles.map(({ name, description }) => `Role ${name}: ${description}`),
      ],
    },
    title: ({ task }) => task,
    async run({ task, role = DEFAULT_ROLE, step }, { ref, run, setup, transcript }) {
      // In this order, so that a step which ends meanwhile is in one or the other.
      const open = step ? await findOpenCalls(db, run.id) : [];
      const entries = step ? await transcript() : [];

      return finishOrWait(db, ref, async (log, call) => {
        const wait = { on: 'helpers', id: call.id } as const;
        const helpers = log.tx.selectFrom('runs').selectAll();
        const helper = await helpers.where('parentCallId', '=', call.id).executeTakeFirst();
        if (helper?.status === 'running') return { wait: { ...wait, helper: startOf(helper, role) } };
        if (helper)
          return { ...(await reportOf(log.tx, helper)), view: { kind: 'helper', runId: helper.id, role, step } };

        if (call.position >= MAX_IN_ONE_REPLY) throw new Refusal('invalid', TOO_MANY);
        if (!setup.roles.includes(role))
          throw new Refusal('invalid', `There is no role "${role}". The roles are ${setup.roles.join(', ')}.`);
        const needed = step ? dependenciesOf(entries, step) : [];
        const working = await helpers
          .where((eb) => eb.and({ rootRunId: rootOf(run).runId, parentRunId: run.id, status: 'running' }))
          .execute();
        // One may always start, in the place that its waiting parent leaves, so that a full workspace still moves.
        const isFull =
          working.length >= setup.limits.helpers || (working.length > 0 && !(await hasFreePlace(log.tx, run)));
        if (isFull || needed.some((other) => isUnderWay(other, call, open))) return { wait };
        const briefing = [task, ...needed.map((other) => resultOf(other, run, entries))].join('\n\n');
        return { wait: { ...wait, helper: { runId: await startHelper(log, run, call, role, briefing), role } } };
      });
    },
  });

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

async function reportOf(db: Database, { id: runId, status, step, error }: Row<'runs'>): Promise<ToolResult> {
  if (status !== 'completed') {
    const ending = status === 'failed' ? `failed after ${step} steps: ${error}` : `was stopped after ${step} steps.`;
    return { failed: true, text: `The helper ${ending}\nFiles that it wrote are still there.` };
  }
  return { text: await readMessageText(db, replyIdOf(runId, step)) };
}
