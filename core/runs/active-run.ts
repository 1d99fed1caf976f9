import { sql, type UpdateObject } from 'kysely';
import type { RunPause, RunTrigger } from '../../contracts/runs.ts';
import type { RunRef } from '../../contracts/workflows.ts';
import { lockConversation, writeLog, type Log } from '../events/log.ts';
import type { Database, Row, Tables, Transaction } from '../platform/database.ts';
import { derivedId } from '../platform/ids.ts';
import type { WorkContext } from '../platform/observations.ts';
import type { Spender } from '../usage/record.ts';

/** The run has ended, was resumed under a later execution, is being stopped, or its member has lost the right to it. */
export class RunOver extends Error {
  override readonly name = 'RunOver';
}

export type ActiveRun = Row<'runs'> &
  Pick<
    Row<'conversations'>,
    'sandboxId' | 'lastSeq' | 'rewound' | 'kind' | 'role' | 'compactionWanted' | 'skills' | 'modelChoice'
  > & { pause: RunPause | null; memberMayRun: boolean };

export type OpenCall = Row<'openCalls'>;

/** Why the run in `runs` must not go on, if it must not. */
export const PAUSE = sql<RunPause | null>`case
  when (select unconfirmed from runs root where root.id = coalesce(runs.root_run_id, runs.id)) then 'restore'
  when (select paused_at is not null from workspaces where workspaces.id = runs.workspace_id) then 'workspace'
end`;

/** Work that ends a run goes on after a stop was asked for. Nothing else does. */
export interface StopOptions {
  evenIfStopping?: boolean;
}

export function workflowIdOf({ id, execution }: Pick<Row<'runs'>, 'id' | 'execution'>): string {
  return execution === 0 ? id : `${id}~${execution}`;
}

/** The run and the conversation that people watch. A helper's approvals and costs belong to them. */
export function rootOf(run: Row<'runs'>): { runId: string; conversationId: string } {
  return { runId: run.rootRunId ?? run.id, conversationId: run.rootConversationId ?? run.conversationId };
}

const BY_A_PERSON: RunTrigger[] = ['api', 'cli', 'console', 'channel'];

/** This very run: a helper is started by its lead. */
export function isStartedByPerson(run: Pick<Row<'runs'>, 'trigger' | 'rootRunId'>): boolean {
  return BY_A_PERSON.includes(run.trigger) && !run.rootRunId;
}

export function workContextOf(run: Row<'runs'>): WorkContext {
  const { runId: rootRunId, conversationId } = rootOf(run);
  return { workspaceId: run.workspaceId, conversationId, rootRunId, runId: run.id };
}

export function spenderOf(run: Row<'runs'>): Spender {
  const { workspaceId, memberId } = run;
  return { workspaceId, memberId, ...rootOf(run), helperRunId: run.rootRunId ? run.id : undefined };
}

/** Every attempt derives the same ids, so a reply or a result can be stored only once. */
export function replyIdOf(runId: string, step: number): string {
  return derivedId('msg', runId, step);
}

export function resultIdOf(callId: string): string {
  return derivedId('msg', callId);
}

export async function loadActiveRun(
  db: Database,
  { runId, execution }: RunRef,
  { evenIfStopping = false, lock = false }: StopOptions & { lock?: boolean } = {},
): Promise<ActiveRun> {
  const { rows } = await sql<ActiveRun>`
    select runs.*, sandbox_id, last_seq, rewound, kind, role, compaction_wanted, skills, model_choice,
      ${PAUSE} as pause,
      (select removed_at is null and role <> 'viewer' from members where id = runs.member_id) as member_may_run
    from conversations join runs on runs.conversation_id = conversations.id
    where runs.id = ${runId} ${lock ? sql`for no key update of conversations, runs` : sql``}
  `.execute(db);
  const [run] = rows;
  if (run?.status !== 'running' || run.execution !== execution) throw new RunOver();
  if ((run.stopRequestedAt || !run.memberMayRun) && !evenIfStopping) throw new RunOver();
  return run;
}

type Change<T> = (log: Log, run: ActiveRun) => Promise<T>;

/** One commit, under the lock that accepting a message and stopping also take, and only while the run is active. */
export function changeRun<T>(db: Database, ref: RunRef, change: Change<T>, options?: StopOptions): Promise<T> {
  return db.transaction().execute((tx) => underLock(tx, ref, change, options));
}

/** For a commit that also writes to the log that people watch. That lock comes first, so that none waits in a circle. */
export function changeRunAndRoot<T>(
  db: Database,
  { id: runId, execution, rootConversationId }: Row<'runs'>,
  change: (root: Log, run: ActiveRun, own: Log) => Promise<T>,
  options?: StopOptions,
): Promise<T> {
  return db.transaction().execute(async (tx) => {
    const locked = (root?: Log): Promise<T> =>
      underLock(tx, { runId, execution }, (own, run) => change(root ?? own, run, own), options);
    return rootConversationId ? writeLog(tx, await lockConversation(tx, rootConversationId), locked) : locked();
  });
}

async function underLock<T>(tx: Transaction, ref: RunRef, change: Change<T>, options?: StopOptions): Promise<T> {
  const run = await loadActiveRun(tx, ref, { ...options, lock: true });
  const conversation = { id: run.conversationId, workspaceId: run.workspaceId, lastSeq: run.lastSeq };
  return writeLog(tx, conversation, (log) => change(log, run));
}

export async function updateRun(db: Database, runId: string, changes: UpdateObject<Tables, 'runs'>): Promise<void> {
  await db.updateTable('runs').set(changes).where('id', '=', runId).execute();
}

/** For notes on the side, which an ended run ignores. */
export async function annotateRun(db: Database, ref: RunRef, changes: UpdateObject<Tables, 'runs'>): Promise<void> {
  await db
    .updateTable('runs')
    .set(changes)
    .where((eb) => eb.and({ id: ref.runId, execution: ref.execution, status: 'running' }))
    .execute();
}
