import { sql } from 'kysely';
import type { Signalled, StepPlan, StepRef } from '../../../contracts/workflows.ts';
import type { MeteredReply } from '../../models/gateway.ts';
import { ModelError, type ModelRequest } from '../../models/model.ts';
import type { Database } from '../../platform/database.ts';
import { changeRun, loadActiveRun, RunOver } from '../../runs/active-run.ts';
import { drainInbox } from '../../runs/inbox.ts';
import { watchForStop } from '../../runs/stop-watch.ts';
import { untoldChanges } from '../../sandboxes/manual-changes.ts';
import { BUDGET_STATUSES_OF_RUN } from '../../usage/budgets.ts';
import { askAtLimit, waitForApprovals } from '../../waits/approvals.ts';
import { askAtBudget } from '../../waits/budgets.ts';
import type { CheckResult } from '../../waits/checks.ts';
import { waitIfPaused } from '../../waits/pause.ts';
import type { Agent, Attempt } from '../agent.ts';
import { inView } from '../context.ts';
import { loadCommandedSkill } from './commanded-skill.ts';
import { needsCompaction } from './compaction.ts';
import { guardAgainstLoops } from './loops.ts';
import { tellManualChanges } from './manual-changes.ts';
import { compactAfter, retryOrFail } from './model-failures.ts';
import { planCalls } from './plan-calls.ts';
import { withRecall } from './recall.ts';
import { withholdTools } from './refused-tools.ts';
import { openReplyDeltas, prepareStep, type Step } from './step.ts';
import { hasReply, readStoredCalls, storeReply } from './store-reply.ts';
import { warmModel } from './warming.ts';

/** What has to be so before the model is asked, in order. The first with something to say ends the look. */
const CHECKS: ((agent: Agent, step: Step) => CheckResult | Promise<CheckResult>)[] = [
  // An earlier attempt's reply is never asked for again, and nothing may come between its calls and their results.
  useStoredReply,
  // A run that is held up takes in nothing new.
  waitIfPaused,
  waitForApprovals,
  // All that the model has to read. A message comes first, since it may bring files or name a skill.
  readInbox,
  prepareFilesFirst,
  loadCommandedSkill,
  tellManualChanges,
  // Whether it may spend another call. A summary is one too.
  askAtLimit,
  askAtBudget,
  guardAgainstLoops,
  // Last, when the size of the request is known.
  compactFirst,
];

/** Gets the reply for a step, or says what has to happen first. */
export async function callModel(agent: Agent, ref: StepRef & Signalled, attempt: Attempt): Promise<StepPlan> {
  using stop = watchForStop(agent, ref);
  const signal = AbortSignal.any([attempt.signal, stop.signal]);
  for (;;) {
    const step = await loadStep(agent, ref);
    let result: CheckResult;
    for (const check of CHECKS) result ??= await check(agent, step);
    result ??= await askModel(agent, step, { ...attempt, signal });
    if (result !== 'again') return result;
  }
}

async function loadStep(agent: Agent, ref: StepRef & Signalled): Promise<Step> {
  const findDue = sql<Step['due']>`
    select exists (select from inbox where run_id = runs.id) as messages,
      exists (select from uploads where awaited_by = runs.conversation_id) as uploads,
      exists (select from approvals where waiting_run_id = runs.id and holds_run) as approvals,
      exists ${untoldChanges(sql`runs.conversation_id`)} as manual_changes,
      ${BUDGET_STATUSES_OF_RUN} as budgets
    from runs where id = ${ref.runId}
  `;
  const [run, { rows }] = await Promise.all([loadActiveRun(agent.db, ref), findDue.execute(agent.db)]);
  const [due] = rows;
  if (run.errorCode || !due) throw new RunOver();
  return { ref, run, due, ...(await prepareStep(agent, run)) };
}

async function useStoredReply({ db }: Agent, step: Step): Promise<CheckResult> {
  const { ref, run, entries } = step;
  if (run.step < ref.step && !hasReply(entries, ref)) return undefined;
  return planCalls(db, step, await readStoredCalls(db, ref));
}

async function readInbox({ db }: Agent, { ref, due }: Step): Promise<CheckResult> {
  if (!due.messages) return undefined;
  await changeRun(db, ref, async (log, run) => run.step < ref.step && drainInbox(log, run.id));
  return 'again';
}

function prepareFilesFirst(agent: Agent, { run, due, route, opening, entries }: Step): CheckResult {
  if (!due.uploads && !run.undo && run.unfiled.length === 0) return undefined;
  // While the sandbox starts.
  void warmModel(agent, route.model, opening, entries);
  return { kind: 'files-first' };
}

function compactFirst(_agent: Agent, step: Step): CheckResult {
  return needsCompaction(step.run, step) ? { kind: 'compact-first' } : undefined;
}

async function askModel(agent: Agent, step: Step, attempt: Attempt): Promise<StepPlan | 'again'> {
  const { db, sandboxes } = agent;
  const { ref, run, opening } = step;
  // If it fails, the first call that needs the sandbox meets the same failure and reports it.
  if (ref.step === 1)
    void sandboxes
      .slot(run.sandboxId)
      .use(() => Promise.resolve())
      .catch(() => {});

  // Not among the checks: a fresh look could summarise the note away, and recall it again, without end.
  const transcript = await withRecall(agent, step);
  if (hasReply(transcript, ref)) return 'again';
  const request = { ...opening, messages: inView(transcript).map(({ forModel }) => forModel) };
  const reply = await stream(db, step, request, attempt);
  if (!(reply instanceof ModelError)) return planCalls(db, step, await storeReply(db, step, reply));

  // Another attempt has stored its reply meanwhile.
  if ((await loadActiveRun(db, ref)).step >= ref.step) return 'again';
  const failure = { ...step, request, error: reply };
  const withheld = await withholdTools(db, failure);
  if (withheld) throw withheld;
  if (await compactAfter(db, failure)) return 'again';
  throw await retryOrFail(db, failure);
}

async function stream(
  db: Database,
  { ref, run, route }: Step,
  request: ModelRequest,
  { number, signal }: Attempt,
): Promise<MeteredReply | ModelError> {
  using deltas = openReplyDeltas(db, run, ref.step, number);
  try {
    return await route.model.reply(request, { signal, onDelta: deltas.write, onProgress: deltas.progress });
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof ModelError) return error;
    throw error;
  }
}
