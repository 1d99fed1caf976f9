import { sql } from 'kysely';
import type { ToolCall } from '../../../contracts/messages.ts';
import type { StepRef } from '../../../contracts/workflows.ts';
import { toMessage } from '../../conversations/messages.ts';
import { replaceProgress } from '../../events/deltas.ts';
import type { MeteredReply } from '../../models/gateway.ts';
import { now, type Database } from '../../platform/database.ts';
import { derivedId } from '../../platform/ids.ts';
import { changeRun, replyIdOf, resultIdOf, updateRun, type ActiveRun } from '../../runs/active-run.ts';
import type { Entry } from '../../runs/transcript.ts';
import { recordUsage } from '../../usage/record.ts';
import { resultLimit } from '../context.ts';
import { MAX_CALLS } from './plan-calls.ts';
import type { Step } from './step.ts';

const WORKED = sql<number>`worked_seconds + extract(epoch from now() - coalesce(working_since, now()))`;

/** Its usage is recorded in the same commit. A reply that cannot be stored was paid for all the same. */
export async function storeReply(db: Database, step: Step, reply: MeteredReply): Promise<ToolCall[]> {
  let calls: ToolCall[] | undefined;
  try {
    calls = await commitReply(db, step, reply);
  } finally {
    if (!calls) await recordUsage(db, { ...reply.record, outcome: 'discarded' });
  }
  return calls ?? readStoredCalls(db, step.ref);
}

function commitReply(db: Database, { ref, route, setup }: Step, reply: MeteredReply): Promise<ToolCall[] | undefined> {
  const { model, insteadOf } = route;
  const { runId, step } = ref;
  const messageId = replyIdOf(runId, step);
  // One past the limit is kept, as the call whose result tells the model of the limit.
  const proposed = reply.calls.slice(0, MAX_CALLS + 1);
  const checked = proposed.map(({ name, arguments: written }, position) => {
    const call = { id: derivedId('call', runId, step, position), name, arguments: written };
    return { call, ...setup.tools.check(call) };
  });
  const calls = checked.map(({ call, title }) => ({ ...call, title }));
  return changeRun(db, ref, async (log, run) => {
    // An attempt that was thought dead got there first. Its reply stands.
    if (run.step >= step) return undefined;
    const { text, reasoning, usage, truncated, effortIgnored, providerState } = reply;
    const modelOnly = {
      providerState,
      calls: proposed.map(({ name: _name, arguments: _arguments, ...wire }) => wire),
    };
    log.addMessage(runId, {
      id: messageId,
      role: 'assistant',
      text,
      reasoning,
      calls,
      model: model.name,
      insteadOf,
      usage,
      truncated,
      effortIgnored,
      modelOnly,
    });
    const fresh = { modelFailures: 0, overflows: 0, waitingOn: null };
    await updateRun(log.tx, runId, { ...fresh, step, workedSeconds: WORKED, workingSince: now });
    await recordUsage(log.tx, reply.record);
    if (calls.length === 0) return calls;

    const shared = {
      workspaceId: run.workspaceId,
      runId,
      messageId,
      resultLimit: resultLimit(model.contextTokens, calls.length),
    };
    const rows = checked.map(({ call, tool }, position) => ({
      ...call,
      ...shared,
      position,
      delegates: tool?.delegates,
    }));
    await log.tx.insertInto('openCalls').values(rows).execute();
    await showParent(log.tx, run, step, calls);
    return calls;
  });
}

/** A helper's latest step is the live progress of the call that delegated to it. */
async function showParent(db: Database, run: ActiveRun, step: number, calls: ToolCall[]): Promise<void> {
  const { workspaceId, parentRunId: runId, parentConversationId: conversationId, parentCallId: callId } = run;
  if (!runId || !conversationId || !callId) return;
  const target = { workspaceId, conversationId, runId, callId, messageId: resultIdOf(callId), attempt: step };
  await replaceProgress(db, target, calls.map(({ title }) => title).join(' · '));
}

/** Judged by the transcript, since another attempt may store the reply between reading the run and reading that. */
export function hasReply(entries: Entry[], { runId, step }: StepRef): boolean {
  const id = replyIdOf(runId, step);
  return entries.some(({ message }) => message.id === id);
}

export async function readStoredCalls(db: Database, { runId, step }: StepRef): Promise<ToolCall[]> {
  const row = await db
    .selectFrom('messages')
    .selectAll()
    .where('id', '=', replyIdOf(runId, step))
    .executeTakeFirstOrThrow();
  const message = toMessage(row);
  return message.role === 'assistant' ? message.calls : [];
}
