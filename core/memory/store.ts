import { hash } from 'node:crypto';
import { sql } from 'kysely';
import type { MemoryScope, MemorySource, MemoryStatus } from '../../contracts/memory.ts';
import { recordAudit } from '../audit/record.ts';
import { now, updateRow, type Row, type Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { lockByName } from '../platform/locks.ts';
import type { Actor } from '../tenancy/actor.ts';
import { ownerOf } from './access.ts';
import { addPassages, shelfOf, type NewPassage } from './search/passages.ts';

// Every write, with the index and the history kept in step. Callers have checked the right to it.

/** For each owner. Pinned memories go with every conversation, so their room is bounded. */
const PINNED_BYTES = 6000;
const BATCH = 1000;

export type StoredMemory = Row<'memories'>;

export interface Origin {
  source: MemorySource;
  conversationId?: string | null;
}

export interface Draft {
  id?: string;
  text: string;
  scope: MemoryScope;
  pinned?: boolean;
  status?: MemoryStatus;
  replacesId?: string;
}

export function fingerprintOf(text: string): string {
  const plain = text.normalize('NFKC').toLowerCase().replaceAll(/\s+/g, ' ').trim();
  return hash('sha256', plain.replace(/[.!。]$/, ''), 'base64url').slice(0, 22);
}

/** One writer at a time for each owner, so that a check for duplicates holds until the commit. */
export async function lockOwner(tx: Transaction, ownerId: string): Promise<void> {
  await lockByName(tx, `memory ${ownerId}`);
}

export async function lockOwners(tx: Transaction, actor: Actor, scopes: MemoryScope[]): Promise<void> {
  for (const scope of scopes.toSorted()) await lockOwner(tx, ownerOf(actor, scope));
}

export async function insertMemories(
  tx: Transaction,
  actor: Actor,
  drafts: Draft[],
  origin: Origin,
): Promise<string[]> {
  const rows = drafts.map(({ id = newId('mem'), status = 'active', ...draft }) => ({
    ...draft,
    ...origin,
    id,
    status,
    organizationId: actor.organizationId,
    workspaceId: draft.scope === 'organization' ? null : actor.workspaceId,
    ownerId: ownerOf(actor, draft.scope),
    authorId: actor.userId,
    fingerprint: fingerprintOf(draft.text),
  }));
  for (let start = 0; start < rows.length; start += BATCH) {
    await tx
      .insertInto('memories')
      .values(rows.slice(start, start + BATCH))
      .execute();
  }
  await addPassages(tx, rows.filter(({ status }) => status === 'active').map(passageOf));
  for (const ownerId of new Set(rows.filter(({ pinned }) => pinned).map((row) => row.ownerId))) {
    await assertPinsFit(tx, ownerId);
  }
  return rows.map(({ id }) => id);
}

export async function reword(
  tx: Transaction,
  memory: StoredMemory,
  text: string,
  { authorId, source, conversationId = null }: Origin & { authorId: string },
): Promise<void> {
  if (text === memory.text) return;
  await sql`
    insert into memory_versions (memory_id, version, text, source, author_id, conversation_id, updated_at)
    select id, version, text, source, author_id, conversation_id, updated_at from memories where id = ${memory.id}
  `.execute(tx);
  await tx
    .updateTable('memories')
    .set({ text, source, authorId, fingerprint: fingerprintOf(text), version: memory.version + 1, updatedAt: now })
    // A proposal's conversation says who may see it.
    .$if(memory.status !== 'proposed', (update) => update.set({ conversationId }))
    .where('id', '=', memory.id)
    .execute();
  await tx.deleteFrom('passages').where('memoryId', '=', memory.id).execute();
  if (memory.status === 'active') await addPassages(tx, [passageOf({ ...memory, text })]);
  if (memory.pinned) await assertPinsFit(tx, memory.ownerId);
}

export async function activate(tx: Transaction, memory: StoredMemory): Promise<void> {
  await updateRow(tx, 'memories', memory.id, { status: 'active' });
  await addPassages(tx, [passageOf(memory)]);
  if (memory.pinned) await assertPinsFit(tx, memory.ownerId);
}

export async function deactivate(tx: Transaction, { id }: StoredMemory): Promise<void> {
  await updateRow(tx, 'memories', id, { status: 'forgotten' });
  await tx.deleteFrom('passages').where('memoryId', '=', id).execute();
}

export async function assertPinsFit(tx: Transaction, ownerId: string): Promise<void> {
  const { rows } = await sql<{ bytes: number }>`
    select coalesce(sum(octet_length(text)), 0) as bytes from memories
    where owner_id = ${ownerId} and pinned and status = 'active'
  `.execute(tx);
  if ((rows[0]?.bytes ?? 0) <= PINNED_BYTES) return;
  throw new Refusal('conflict', `The pinned memories of one scope hold at most ${PINNED_BYTES} bytes. Unpin some.`);
}

/** Without the text, and never for personal memory. */
export async function auditMemory(
  tx: Transaction,
  actor: Actor,
  verb: 'added' | 'changed' | 'deleted' | 'forgotten' | 'accepted' | 'imported',
  { id, scope }: { id?: string; scope: MemoryScope },
): Promise<void> {
  if (scope !== 'personal')
    await recordAudit(tx, { ...actor, action: `memory.${verb}`, target: id, details: { scope } });
}

function passageOf({ id, ownerId, text }: Pick<StoredMemory, 'id' | 'ownerId' | 'text'>): NewPassage {
  return { shelf: shelfOf('memory', ownerId), kind: 'memory', memoryId: id, text };
}
