import type { Page, WithSeen } from '../../contracts/common.ts';
import type { ChangeMemory, MemoriesQuery, Memory, MemoryVersion } from '../../contracts/memory.ts';
import { getMessage } from '../conversations/messages.ts';
import { updateRow, type Database, type Transaction } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { readPage } from '../platform/paging.ts';
import { withIsoTimes } from '../platform/rows.ts';
import { refuseStaleChange } from '../platform/stale-saves.ts';
import type { Actor } from '../tenancy/actor.ts';
import { ownerOf, readableBy, requireWriter, type Reader } from './access.ts';
import {
  activate,
  assertPinsFit,
  auditMemory,
  deactivate,
  fingerprintOf,
  insertMemories,
  lockOwner,
  lockOwners,
  reword,
} from './store.ts';
import type { Draft, Origin, StoredMemory } from './store.ts';

const BY_HAND: Origin = { source: 'member' };

export async function listMemories(db: Database, actor: Actor, query: MemoriesQuery): Promise<Page<Memory>> {
  const { scope, status, pinned, cursor, limit } = query;
  let memories = selectMemories(db, actor).where('status', '=', status);
  if (scope) memories = memories.where('ownerId', '=', ownerOf(actor, scope));
  if (pinned !== undefined) memories = memories.where('pinned', '=', pinned);
  if (cursor) memories = memories.where('memories.id', '<', cursor);
  return readPage(memories.orderBy('memories.id', 'desc'), limit, ({ id }) => id);
}

export async function getMemory(db: Database, reader: Reader, id: string): Promise<Memory> {
  const memory = selectMemories(db, reader).where('memories.id', '=', id);
  return withIsoTimes(await memory.executeTakeFirstOrThrow(() => notFound('memory', id)));
}

/** Newest first, from the present text on. */
export async function listVersions(db: Database, actor: Actor, id: string): Promise<MemoryVersion[]> {
  const current = await getMemory(db, actor, id);
  const earlier = await db
    .selectFrom('memoryVersions')
    .leftJoin('users', 'users.id', 'authorId')
    .select(['version', 'text', 'source', 'conversationId', 'memoryVersions.updatedAt', 'users.name as authorName'])
    .where('memoryId', '=', id)
    .orderBy('version', 'desc')
    .execute();
  return [current, ...earlier.map(withIsoTimes)];
}

/** Those that a note gave the model, as far as they still exist and the asker may read them. */
export async function listRecalled(db: Database, actor: Actor, messageId: string): Promise<Memory[]> {
  const ids = Object.keys((await getMessage(db, actor, messageId)).modelOnly?.recalled ?? {});
  if (ids.length === 0) return [];
  const rows = await selectMemories(db, actor).where('memories.id', 'in', ids).orderBy('memories.id').execute();
  return rows.map(withIsoTimes);
}

/** Gives the memory that already says the same, if there is one. */
export async function addMemory(tx: Transaction, actor: Actor, draft: Draft, origin = BY_HAND): Promise<Memory> {
  const { scope, status = 'active', pinned } = draft;
  requireWriter(actor, scope);
  await lockOwners(tx, actor, [scope]);
  const same = await selectMemories(tx, actor)
    .where((eb) => eb.and({ ownerId: ownerOf(actor, scope), fingerprint: fingerprintOf(draft.text) }))
    .where('status', 'in', ['active', status])
    .executeTakeFirst();
  if (same) return pinned ? changeMemory(tx, actor, same.id, { pinned }) : withIsoTimes(same);
  const [id = ''] = await insertMemories(tx, actor, [draft], origin);
  if (status === 'active') await auditMemory(tx, actor, 'added', { id, scope });
  return getMemory(tx, actor, id);
}

export async function changeMemory(
  tx: Transaction,
  reader: Reader,
  id: string,
  { text, pinned, seen }: WithSeen<ChangeMemory>,
  origin = BY_HAND,
): Promise<Memory> {
  const memory = await lockMemory(tx, reader, id);
  refuseStaleChange(seen, memory, { text, pinned });
  if (pinned && memory.status === 'proposed') throw new Refusal('conflict', 'Accept this proposal before you pin it.');
  if (pinned !== undefined) await updateRow(tx, 'memories', id, { pinned });
  if (text !== undefined) await reword(tx, memory, text, { ...origin, authorId: reader.userId });
  if (pinned) await assertPinsFit(tx, memory.ownerId);
  if (memory.status !== 'proposed') await auditMemory(tx, reader, 'changed', memory);
  return getMemory(tx, reader, id);
}

/** With its history, and from every index. Deleting a proposal rejects it. */
export async function deleteMemory(tx: Transaction, reader: Reader, id: string): Promise<void> {
  const memory = await lockMemory(tx, reader, id);
  await tx.deleteFrom('memories').where('id', '=', id).execute();
  if (memory.status !== 'proposed') await auditMemory(tx, reader, 'deleted', memory);
}

/** The agent's way to delete. It may have been misled, so only a person makes that final. */
export async function forgetMemory(tx: Transaction, reader: Reader, id: string): Promise<void> {
  const memory = await lockMemory(tx, reader, id);
  if (memory.status === 'proposed')
    throw new Refusal('forbidden', 'Not forgotten: only a person can reject a proposal, under Memory.');
  if (memory.status === 'forgotten') return;
  await deactivate(tx, memory);
  await auditMemory(tx, reader, 'forgotten', memory);
}

/** It also brings back a memory that the agent forgot. */
export async function acceptProposal(tx: Transaction, actor: Actor, id: string): Promise<Memory> {
  const proposal = await lockMemory(tx, actor, id);
  if (proposal.status === 'active') return getMemory(tx, actor, id);
  const { replacesId, scope, text } = proposal;
  if (replacesId) {
    const old = await lockMemory(tx, actor, replacesId);
    await reword(tx, old, text, proposal);
    if (old.status === 'forgotten') await activate(tx, { ...old, text });
    await tx.deleteFrom('memories').where('id', '=', id).execute();
  } else await activate(tx, proposal);
  await auditMemory(tx, actor, 'accepted', { id: replacesId ?? id, scope });
  return getMemory(tx, actor, replacesId ?? id);
}

export async function forgetMember(tx: Transaction, memberId: string): Promise<void> {
  await lockOwner(tx, memberId);
  await tx.deleteFrom('memories').where('ownerId', '=', memberId).execute();
}

async function lockMemory(tx: Transaction, reader: Reader, id: string): Promise<StoredMemory> {
  const find = (): Promise<StoredMemory> =>
    tx
      .selectFrom('memories')
      .selectAll()
      .where('id', '=', id)
      .where(readableBy(reader))
      .executeTakeFirstOrThrow(() => notFound('memory', id));
  const { scope } = await find();
  requireWriter(reader, scope);
  await lockOwners(tx, reader, [scope]);
  return find();
}

function selectMemories(db: Database, reader: Reader) {
  return db
    .selectFrom('memories')
    .leftJoin('users', 'users.id', 'authorId')
    .select(['memories.id', 'scope', 'text', 'version', 'source', 'conversationId', 'pinned', 'status', 'replacesId'])
    .select(['memories.createdAt', 'memories.updatedAt', 'users.name as authorName'])
    .where(readableBy(reader));
}
