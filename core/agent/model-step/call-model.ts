import { sql } from 'kysely';
import type { Signalled, StepPlan, StepRef } from '../../../contracts/workflows.ts';
import { openDeltas } from '../../events/deltas.ts';
import type { MeteredReply } from '../../models/gateway.ts';
import { ModelError, type ModelRequest } from '../../models/model.ts';
import type { Database } from '../../platform/database.ts';
import { changeRun, loadActiveRun, replyIdOf, RunOver, type ActiveRun } from '../../runs/active-run.ts';
import { drainInbox } from '../../runs/inbox.ts';
import { watchForStop } from '../../runs/stop-watch.ts';
import { untoldChanges } from '../../sandboxes/manual-changes.ts';
import { BUDGET_STATUSES_OF_RUN, type BudgetStatus } from '../../usage/budgets.ts';
import { holdAtLimit, releaseHolds } from '../../waits/approvals.ts';
import { holdAtBudget } from '../../waits/budgets.ts';
import { waitWhilePaused } from '../../waits/pause.ts';
import { prepareStep, type Agent, type Attempt } from '../agent.ts';
import { inView } from '../context.ts';
import { loadCommandedSkill } from '../skills.ts';
import { needsCompaction } from './compaction.ts';
import { guardAgainstLoops } from './loops.ts';
import { tellManualChanges } from './manual-changes.ts';
import { compactAfter, retryOrFail } from './model-failures.ts';
import type { Route } from './model-route.ts';
import { planCalls } from './plan-calls.ts';
import { withRecall } from './recall.ts';
import { withholdTools } from './refused-tools.ts';
import { hasReply, readStoredCalls, storeReply } from './store-reply.ts';
import { warmModel } from './warming.ts';

/** Gets the reply for a step, from Postgres if an earlier attempt stored it, or says what has to happen first. */
export async function callModel(agent: Agent, ref: StepRef & Signalled, attempt: Attempt): Promise<StepPlan> {
  const { db } = agent;
  using stop = watchForStop(agent, ref);
  const signal = AbortSignal.any([attempt.signal, stop.signal]);

  // Whatever changes the run is followed by a fresh look at it.
  for (;;) {
    const [run, waiting] = await Promise.all([loadActiveRun(db, ref), findWaiting(db, ref)]);
    if (run.errorCode) throw new RunOver();
    const { setup, entries, route } = await prepareStep(agent, run);
    const { tools } = setup;
    const opening = setup.openingFor(route.model);
    if (run.step >= ref.step || hasReply(entries, ref))
      return await planCalls(db, ref, run, tools, await readStoredCalls(db, ref));

    const pause = await waitWhilePaused(db, ref, run);
    if (pause) return { kind: 'wait', wait: pause };
    if (waiting.holds) {
      const wait = await releaseHolds(agent, ref, run);
      if (wait) return { kind: 'wait', wait };
      continue;
    }
    if (waiting.messages) {
      await changeRun(db, ref, async (log, current) => current.step < ref.step && drainInbox(log, run.id));
      continue;
    }
    if (waiting.uploads || run.undo || run.unfiled.length > 0) {
      // While the sandbox starts.
      void warmModel(agent, route.model, opening, entries);
      return { kind: 'files-first' };
    }
    if (await loadCommandedSkill(db, { ref, run, entries }, setup.skills, route.model.contextTokens)) continue;
    if (waiting.manualChanges) {
      await tellManualChanges(db, ref);
      continue;
    }
    if (await holdAtLimit(agent, ref, run, setup.limits)) continue;
    const held = await holdAtBudget(db, ref, run, waiting.budgets ?? []);
    if (held === 'again') continue;
    if (held) return { kind: 'wait', wait: held };
    if (await guardAgainstLoops(db, ref, run, entries)) continue;
    if (needsCompaction(run, entries, opening, route.model.contextTokens)) return { kind: 'compact-first' };
    if (ref.step === 1) warmSandbox(agent, run);

    const transcript = await withRecall(agent, ref, run, { entries, contextTokens: route.model.contextTokens });
    if (hasReply(transcript, ref)) continue;
    const request = { ...opening, messages: inView(transcript).map(({ forModel }) => forModel) };
    const reply = await ask({ db, route }, run, ref, request, { ...attempt, signal });
    if (reply) return await planCalls(db, ref, run, tools, await storeReply(db, ref, reply, { route, tools }));
  }
}

type Waiting = Record<'messages' | 'uploads' | 'holds' | 'manualChanges', boolean> & { budgets: BudgetStatus[] };

async function findWaiting(db: Database, { runId }: StepRef): Promise<Partial<Waiting>> {
  const { rows } = await sql<Waiting>`
    select exists (select from inbox where run_id = runs.id) as messages,
      exists (select from uploads where awaited_by = runs.conversation_id) as uploads,
      exists (select from approvals where waiting_run_id = runs.id and holds_run) as holds,
      exists ${untoldChanges(sql`runs.conversation_id`)} as manual_changes,
      ${BUDGET_STATUSES_OF_RUN} as budgets
    from runs where id = ${runId}
  `.execute(db);
  return rows[0] ?? {};
}

/** If it fails, the first call that needs the sandbox meets the same failure and reports it. */
function warmSandbox({ sandboxes }: Agent, run: ActiveRun): void {
  sandboxes
    .slot(run.sandboxId)
    .use(() => Promise.resolve())
    .catch(() => {});
}

/** Undefined if the request was too large and is to be made again from a summary, or another attempt has the reply. */
async function ask(
  { db, route }: { db: Database; route: Route },
  { id: runId, workspaceId, conversationId }: ActiveRun,
  ref: StepRef,
  request: ModelRequest,
  { number: attempt, signal }: Attempt,
): Promise<MeteredReply | undefined> {
  using deltas = openDeltas(db, { workspaceId, conversationId, runId, messageId: replyIdOf(runId, ref.step), attempt });
  try {
    return await route.model.reply(request, { signal, onDelta: deltas.write, onProgress: deltas.progress });
  } catch (error) {
    signal.throwIfAborted();
    deltas[Symbol.dispose]();
    if (!(error instanceof ModelError)) throw error;
    if ((await loadActiveRun(db, ref)).step >= ref.step) return undefined;
    const withheld = await withholdTools(db, ref, error, request);
    if (withheld) throw withheld;
    if (await compactAfter(db, ref, error, request)) return undefined;
    throw await retryOrFail(db, ref, error, route);
  }
}
