import { sql } from 'kysely';
import type { SandboxAction, SandboxOperation } from '../../contracts/sandboxes.ts';
import { SEARCH_ATTRIBUTES } from '../../contracts/workflows.ts';
import { visibleTo } from '../conversations/access.ts';
import { assignUploads } from '../conversations/uploads.ts';
import { endGrants } from '../egress/grants.ts';
import { startPending } from '../platform/background.ts';
import type { Chore } from '../platform/chores.ts';
import { jsonb, type Database, type Row, type Transaction } from '../platform/database.ts';
import { isOutage, notFound } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { enqueue } from '../platform/outbox.ts';
import type { Services } from '../platform/services.ts';
import { latestSnapshot, type Snapshot } from '../snapshots/index.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { getSandboxSnapshot } from './history.ts';
import type { SandboxHost } from './host.ts';
import { recordRestoredFiles } from './manual-changes.ts';
import type { OpenSandbox } from './open.ts';
import { placeUpload } from './place-upload.ts';
import { giveUpAbsentWork } from './placement.ts';
import { restoreFiles, saveBeforeRestore, type Restore } from './restore.ts';
import { getSandbox } from './sandboxes.ts';

type Worker = Pick<Services, 'db' | 'objects'> & {
  sandboxes: SandboxHost;
  testConnector: (asker: { workspaceId: string; memberId: string }, id: string, sandbox: OpenSandbox) => Promise<void>;
};

type Outcome = Partial<Pick<SandboxOperation, 'path' | 'savedAs'>>;

/** Only a worker reaches a sandbox, so the request is stored and a workflow carries it out. */
export async function requestJob(
  { db, outbox }: Pick<Services, 'db' | 'outbox'>,
  actor: Actor,
  sandboxId: string,
  action: SandboxAction,
): Promise<SandboxOperation> {
  requireRole(actor, 'member', 'change a sandbox');
  const job = await db.transaction().execute(async (tx) => {
    await getSandbox(tx, actor, sandboxId);
    if (action.kind === 'restore') await getSandboxSnapshot(tx, actor, sandboxId, action.snapshotId);
    if (action.kind === 'upload') await assignUploads(tx, actor, [action.uploadId], sandboxId);
    return enqueueJob(tx, actor, sandboxId, action);
  });
  outbox.flush();
  return toJob(job);
}

export async function enqueueJob(
  tx: Transaction,
  { workspaceId, memberId }: Actor,
  sandboxId: string,
  action: SandboxAction,
): Promise<Row<'sandboxOperations'>> {
  const job = await tx
    .insertInto('sandboxOperations')
    .values({ id: newId('op'), workspaceId, sandboxId, memberId, action: jsonb(action) })
    .returningAll()
    .executeTakeFirstOrThrow();
  await startJob(tx, job);
  return job;
}

/** Temporal refuses a second workflow for a job that it knows. It forgets one that an operator ended, but not in a day. */
export function restartLostJobs(deps: Pick<Services, 'db' | 'outbox'>): Chore {
  const pending = sql`
    select id, workspace_id, created_at + interval '5 seconds' from sandbox_operations
    where status = 'pending' and created_at > now() - interval '1 day'
  `;
  const lost = { name: 'restart lost sandbox jobs', seconds: 1, againAfter: 5, pending };
  return startPending(deps, { ...lost, wakeOn: ['sandboxOperations'] }, async (tx, { id }) => {
    const job = await tx.selectFrom('sandboxOperations').selectAll().where('id', '=', id).executeTakeFirst();
    if (job) await startJob(tx, job);
  });
}

function startJob(tx: Transaction, { id, workspaceId, memberId }: Row<'sandboxOperations'>): Promise<void> {
  const attributes = { [SEARCH_ATTRIBUTES.workspace]: workspaceId, [SEARCH_ATTRIBUTES.member]: memberId };
  return enqueue(tx, id, { kind: 'start', workflow: 'sandboxOperation', input: { operationId: id }, attributes });
}

export async function getJob(db: Database, actor: Actor, id: string): Promise<SandboxOperation> {
  const job = await db
    .selectFrom('sandboxOperations')
    .selectAll()
    .where((eb) => eb.and({ id, memberId: actor.memberId }))
    .executeTakeFirst();
  if (!job) throw notFound('operation', id);
  return toJob(job, await findWaitingFor(db, actor, job));
}

export async function performJob(worker: Worker, id: string): Promise<void> {
  const { db } = worker;
  const job = await db.selectFrom('sandboxOperations').selectAll().where('id', '=', id).executeTakeFirst();
  if (job?.status !== 'pending') return;
  const outcome = await perform(worker, job);
  await db
    .updateTable('sandboxOperations')
    .set({ status: 'done', ...outcome })
    .where('id', '=', id)
    .execute();
}

export async function failJob(db: Database, id: string, error: string): Promise<void> {
  await db.updateTable('sandboxOperations').set({ status: 'failed', error }).where('id', '=', id).execute();
}

/** A recycle, a reset and a restore of the whole folder wait for the commands under way to end. */
async function perform(worker: Worker, job: Row<'sandboxOperations'>): Promise<Outcome | void> {
  const { workspaceId, memberId, sandboxId, action } = job;
  const slot = worker.sandboxes.slot(sandboxId);
  if (action.kind === 'recycle' || action.kind === 'reset') await endGrants(worker.db, sandboxId);
  switch (action.kind) {
    case 'save':
      await slot.use(({ saver }) => saver.record({ kind: 'checkpoint', title: 'Save' }));
      return;
    case 'test-connector':
      return slot.use((sandbox) => worker.testConnector({ workspaceId, memberId }, action.connectorId, sandbox));
    case 'recycle':
      return slot.putAway('away');
    case 'reset':
      return restore(worker, job, { title: 'Reset', snapshotId: null, discardUnsaved: action.discardUnsaved });
    case 'restore':
      return restore(worker, job, { ...action, title: 'Restore' });
    case 'upload': {
      const upload = await worker.db
        .selectFrom('uploads')
        .selectAll()
        .where('id', '=', action.uploadId)
        .executeTakeFirstOrThrow();
      return { path: await slot.use((sandbox) => placeUpload(worker, sandbox, upload)) };
    }
  }
}

async function restore(
  worker: Worker,
  { sandboxId, memberId }: Row<'sandboxOperations'>,
  wanted: Restore,
): Promise<Outcome> {
  const slot = worker.sandboxes.slot(sandboxId);
  const work = (sandbox: OpenSandbox): Promise<Snapshot | undefined> => restoreFiles(worker, sandbox, wanted);
  if (wanted.discardUnsaved) await giveUpAbsentWork(worker.db, sandboxId);
  // A refusal should not cost the programs that run there, as replacing all files does.
  if (!wanted.paths && !wanted.discardUnsaved && slot.connection) {
    await slot
      .use((sandbox) => saveBeforeRestore(sandbox, wanted))
      .catch((error: unknown) => {
        // The store may be waiting for the very room that a reset makes in /tmp. The files are saved after that.
        if (wanted.snapshotId !== null || !isOutage(error)) throw error;
      });
  }
  const saved = await (wanted.paths ? slot.use(work) : slot.useToReplace({ snapshotId: wanted.snapshotId }, work));
  const restored = await latestSnapshot(worker.db, sandboxId);
  if (saved && restored) await recordRestoredFiles(worker, { sandboxId, memberId }, saved, restored);
  return { savedAs: saved?.id };
}

/** The title of a command is only for those who can read its conversation. */
async function findWaitingFor(db: Database, actor: Actor, job: Row<'sandboxOperations'>): Promise<string | null> {
  const { status, action, sandboxId } = job;
  const needsItAlone =
    action.kind === 'recycle' || action.kind === 'reset' || (action.kind === 'restore' && !action.paths);
  if (status !== 'pending' || !needsItAlone) return null;
  const readable = db.selectFrom('conversations').select('conversations.id').where(visibleTo(actor));
  const command = await db
    .selectFrom('sandboxChanges')
    .innerJoin('runs', 'runs.id', 'sandboxChanges.runId')
    .select(['title', sql<string>`coalesce(root_run_id, runs.id)`.as('runId')])
    .select(sql<boolean>`coalesce(root_conversation_id, runs.conversation_id) in ${readable}`.as('isReadable'))
    .where((eb) => eb.and({ 'sandboxChanges.sandboxId': sandboxId, state: 'running' }))
    .orderBy('number')
    .limit(1)
    .executeTakeFirst();
  if (!command) return null;
  if (!command.isReadable) return "Waiting for a command in someone else's conversation to end.";
  return `Waiting for a command of ${command.runId} to end: ${command.title}`;
}

function toJob(job: Row<'sandboxOperations'>, waitingFor: string | null = null): SandboxOperation {
  const { id, sandboxId, status, error, path, savedAs } = job;
  return { id, sandboxId, status, error, path, savedAs, waitingFor };
}
