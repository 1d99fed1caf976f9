import { sql } from 'kysely';
import type { Forked } from '../../contracts/conversations.ts';
import { createConversation, getConversation } from '../conversations/conversations.ts';
import { getMessage, isRewound, toMessage, type NewMessage } from '../conversations/messages.ts';
import { writeLog } from '../events/log.ts';
import { jsonb, updateRow, type Database, type Row, type Transaction } from '../platform/database.ts';
import { newId } from '../platform/ids.ts';
import { beginChange, finishChange } from '../sandboxes/changes.ts';
import { findFilesAtMessage } from '../sandboxes/files-at.ts';
import { ensureSandbox, getSandbox } from '../sandboxes/sandboxes.ts';
import { forkSnapshot } from '../snapshots/index.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';

const PREPARATIONS = ['undo', 'uploads'];
const FILES_STAYED =
  'This fork has an empty sandbox: the files of the messages above stayed behind when the conversation was handed over.';

/** A new conversation up to and including a message, in a sandbox of its own with the files as they were then. */
export async function forkConversation(db: Database, actor: Actor, messageId: string): Promise<Forked> {
  requireRole(actor, 'member', 'fork a conversation');
  return db.transaction().execute(async (tx) => {
    const message = await getMessage(tx, actor, messageId);
    const origin = await getConversation(tx, actor, message.conversationId);
    const messages = await readUpTo(tx, origin, message);
    // The files from before a hand-over are in a member's own sandbox, which the group must not read.
    const filesStayed = await precedesHandOver(tx, message);
    const files = filesStayed
      ? { snapshotId: null, exact: false }
      : await findFilesAtMessage(tx, origin.sandboxId, messages.at(-1)?.id ?? messageId);

    const id = newId('cnv');
    const { storeId } = await getSandbox(tx, actor, origin.sandboxId);
    const sandboxId = await ensureSandbox(tx, {
      workspaceId: actor.workspaceId,
      ownerKind: 'conversation',
      ownerId: id,
      storeId,
    });
    if (files.snapshotId) await beginWith(tx, sandboxId, files.snapshotId);

    const fork = await createConversation(tx, actor, {
      id,
      title: origin.title,
      titleSource: 'member',
      sandboxId,
      forkedFromId: origin.id,
      role: origin.role,
    });
    // A personal skill in a group was loaded before a hand-over, and whoever forks may not be its owner.
    const skills = origin.skills.filter(({ personal }) => !personal || origin.kind !== 'group');
    await updateRow(tx, 'conversations', id, { skills: jsonb(skills) });
    await writeLog(tx, fork, (log) => {
      for (const row of messages) {
        const { createdAt: _createdAt, ...copy } = toMessage(row);
        log.addMessage(row.runId, { ...copy, id: newId('msg'), modelOnly: row.modelOnly ?? undefined });
      }
      for (const result of missingResults(messages)) log.addMessage(message.runId, result);
      if (filesStayed)
        log.addMessage(message.runId, { id: newId('msg'), role: 'note', subject: 'hand-over', text: FILES_STAYED });
    });
    return { conversationId: id, sandboxId, exactFiles: files.exact };
  });
}

async function precedesHandOver(tx: Transaction, { conversationId, seq }: Row<'messages'>): Promise<boolean> {
  const note = await tx
    .selectFrom('messages')
    .select('id')
    .where((eb) => eb.and({ conversationId, role: 'note' }))
    .where('seq', '>', seq)
    .where(sql`details ->> 'subject'`, '=', 'hand-over')
    .executeTakeFirst();
  return note !== undefined;
}

/** What the model could see at that message. A person's message brings the notes of how its files were prepared. */
async function readUpTo(
  tx: Transaction,
  origin: Row<'conversations'>,
  last: Row<'messages'>,
): Promise<Row<'messages'>[]> {
  const messages = tx.selectFrom('messages').selectAll().where('conversationId', '=', origin.id).orderBy('seq');
  const earlier = await messages.where('seq', '<=', last.seq).execute();
  const next = await messages.where('seq', '>', last.seq).limit(PREPARATIONS.length).execute();
  const rewoundByThen = origin.rewound.filter(({ to }) => to < last.seq);
  const seen = earlier.filter(({ seq }) => !isRewound(rewoundByThen, seq));
  const end = next.findIndex(({ details }) => !('subject' in details && PREPARATIONS.includes(details.subject)));
  return last.role === 'user' ? [...seen, ...next.slice(0, end === -1 ? undefined : end)] : seen;
}

/** A model is never shown a call without a result. */
function missingResults(rows: Row<'messages'>[]): NewMessage[] {
  const messages = rows.map(toMessage);
  const answered = new Set(messages.flatMap((message) => (message.role === 'tool' ? message.callId : [])));
  const text = 'Not run: the conversation was forked before this call.';
  return messages
    .flatMap((message) => (message.role === 'assistant' ? message.calls : []))
    .filter((call) => !answered.has(call.id))
    .map((call) => ({ id: newId('msg'), role: 'tool', callId: call.id, text, failed: true }));
}

async function beginWith(tx: Transaction, sandboxId: string, originSnapshotId: string): Promise<void> {
  const { id: snapshotId } = await forkSnapshot(tx, { snapshotId: originSnapshotId, sandboxId });
  const id = newId('chg');
  await beginChange(tx, { id: sandboxId, generation: 0 }, { id, kind: 'origin', title: 'Fork' });
  await finishChange(tx, id);
  await updateRow(tx, 'sandboxChanges', id, { state: 'saved', snapshotId });
  await updateRow(tx, 'sandboxes', sandboxId, { snapshotId });
}
