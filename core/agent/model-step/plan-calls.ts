import { sql } from 'kysely';
import type { ToolCall } from '../../../contracts/messages.ts';
import type { PlannedCall, StepPlan } from '../../../contracts/workflows.ts';
import type { Log } from '../../events/log.ts';
import type { Database } from '../../platform/database.ts';
import { changeRun, resultIdOf, rootOf, type ActiveRun } from '../../runs/active-run.ts';
import { usesSandbox } from '../../tools/tool.ts';
import type { Toolbox } from '../setup/toolbox.ts';
import type { Step } from './step.ts';

export const MAX_CALLS = 128;
export const AT_ONCE_IN_REPLY = 16;
/** Every agent may always make one call. These are how many more can be under way, among several agents. */
export const FURTHER_CALLS = { ofRun: 32, ofMember: 64 };

const TOO_MANY = `Not run: one reply can make at most ${MAX_CALLS} calls. Neither this call nor any that you wrote after it was run. Make those that you still need in later replies.`;

/** Tells the workflow what a stored reply's calls are, and how many of them it may have under way. */
export async function planCalls(db: Database, { ref, run, setup }: Step, stored: ToolCall[]): Promise<StepPlan> {
  const kept =
    stored.length > MAX_CALLS ? await changeRun(db, ref, (log) => refuseExcess(log, run.id, stored)) : stored;
  const calls = kept.map((call) => toPlanned(setup.tools, call));
  const together = calls.filter(({ concurrent }) => concurrent).length;
  const atOnce = together > 1 ? await countAtOnce(db, run) : 1;
  return { kind: 'reply', calls, ...((atOnce < together || calls.length > MAX_CALLS) && { atOnce }) };
}

/** Returns the calls that are left. An earlier release stored replies whole, and may have begun some past the limit. */
async function refuseExcess(log: Log, runId: string, calls: ToolCall[]): Promise<ToolCall[]> {
  const open = await log.tx
    .selectFrom('openCalls')
    .select(['id', 'position', 'startedAt', 'approvalId'])
    .where('runId', '=', runId)
    .where('position', '>=', MAX_CALLS)
    .orderBy('position')
    .execute();
  const refused = open.filter(({ startedAt, approvalId }) => !startedAt && !approvalId);
  await log.tx
    .deleteFrom('openCalls')
    .where(sql<boolean>`id = any(${refused.map(({ id }) => id)})`)
    .execute();
  for (const [index, { id }] of refused.entries()) {
    const text = index === 0 ? TOO_MANY : 'Not run.';
    log.addMessage(runId, { id: resultIdOf(id), role: 'tool', callId: id, text, failed: true });
  }
  const begun = new Set(open.map(({ id }) => id)).difference(new Set(refused.map(({ id }) => id)));
  return calls.filter(({ id }, position) => position < MAX_CALLS || begun.has(id));
}

/** Asked after the reply's commit, so that of two replies which come together, at least one counts the other. */
async function countAtOnce(db: Database, run: ActiveRun): Promise<number> {
  const { rows } = await sql<typeof FURTHER_CALLS>`
    select coalesce(sum(further) filter (where root = ${rootOf(run).runId}), 0)::int as of_run,
      coalesce(sum(further), 0)::int as of_member
    from (
      select coalesce(root_run_id, runs.id) as root, least(count(*), ${AT_ONCE_IN_REPLY}) - 1 as further
      from runs join open_calls on run_id = runs.id
      where status = 'running' and runs.workspace_id = ${run.workspaceId} and member_id = ${run.memberId}
        and runs.id <> ${run.id} and not delegates
      group by runs.id
    ) others
  `.execute(db);
  const { ofRun = 0, ofMember = 0 } = rows[0] ?? {};
  const left = Math.min(FURTHER_CALLS.ofRun - ofRun, FURTHER_CALLS.ofMember - ofMember);
  return Math.min(AT_ONCE_IN_REPLY, 1 + Math.max(0, left));
}

function toPlanned(tools: Toolbox, call: ToolCall): PlannedCall {
  const { tool } = tools.check(call);
  const effect = tool?.effect ?? 'none';
  // An invented name is the model's text, which has no place in Temporal's history.
  return {
    callId: call.id,
    tool: tool?.summary ?? tool?.name ?? 'invalid call',
    concurrent: effect === 'none' || effect === 'reads',
    usesSandbox: tool !== undefined && usesSandbox(tool),
  };
}
