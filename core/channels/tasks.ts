import { Readable } from 'node:stream';
import { StartRun } from '../../contracts/runs.ts';
import { receiveUpload } from '../conversations/uploads.ts';
import { startRun } from '../operations/start-run.ts';
import { jsonb } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { derivedId } from '../platform/ids.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { markUntrusted } from '../web/untrusted.ts';
import { hasTrouble, type ChatMessage, type Remark, type RemoteFile } from './adapter.ts';
import type { PreparedTask } from './entities.ts';
import type { Linked } from './links.ts';
import type { Session } from './session.ts';
import { enterThread, findThread } from './threads.ts';

export interface MessageEvent {
  id: string;
  message: ChatMessage;
  prepared: PreparedTask | null;
}

const EARLIER_FILES = 10;

/** Safe to repeat after a crash at any point: the same event starts one run, with one reply. */
export async function startTask(session: Session, linked: Linked, event: MessageEvent): Promise<void> {
  const { db, channel } = session;
  const { place, direct } = event.message;
  requireRole(linked.actor, 'member', 'send a task');
  const prepared = event.prepared ?? (await prepare(session, linked, event));
  const request = StartRun.safeParse({ ...prepared, trigger: 'channel', idempotencyKey: event.id });
  if (!request.success) throw new Refusal('invalid', request.error.issues.map(({ message }) => message).join(' '));
  const { runId, conversationId, after } = await startRun(session, linked.actor, request.data);
  const run = await db.selectFrom('runs').select('execution').where('id', '=', runId).executeTakeFirstOrThrow();
  await db
    // In one commit, or a second attempt could bring back a reply that is over.
    .with('handled', (query) =>
      query.updateTable('channelEvents').set({ incoming: null, prepared: null }).where('id', '=', event.id),
    )
    .insertInto('channelReplies')
    .values({
      // A message that joins a run shares that run's reply.
      id: derivedId('crp', channel.id, place.chat, runId, run.execution),
      channelId: channel.id,
      linkId: direct ? linked.link.id : null,
      conversationId,
      runId,
      place: jsonb(place),
      shownSeq: after,
    })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

async function prepare(session: Session, linked: Linked, { id, message }: MessageEvent): Promise<PreparedTask> {
  const { db, words } = session;
  const uploadIds: string[] = [];
  for (const file of message.files) {
    const fetching = fetchFile(session, linked.actor, file).catch((error: unknown) => {
      if (!hasTrouble(error, 'refused', 'missing', 'content')) throw error;
      throw new Refusal('invalid', words.fileUnread(file.name, error.message));
    });
    uploadIds.push(await fetching);
  }
  if (!message.direct && message.parent) uploadIds.push(...(await attachEarlier(session, linked, message)));
  const task = message.text.trim() || (uploadIds.length > 0 ? words.seeAttached : words.seeAbove);

  return db.transaction().execute(async (tx) => {
    const stored = tx.selectFrom('channelEvents').select('prepared').where('id', '=', id).forUpdate();
    const earlier = (await stored.executeTakeFirstOrThrow()).prepared;
    if (earlier) return earlier;
    const prepared = { task, uploadIds, conversationId: await enterThread(tx, session, linked, message) };
    await tx
      .updateTable('channelEvents')
      .set({ prepared: jsonb(prepared) })
      .where('id', '=', id)
      .execute();
    return prepared;
  });
}

async function fetchFile(session: Session, actor: Actor, file: RemoteFile): Promise<string> {
  return (await receiveUpload(session, actor, file.name, await session.adapter.download(file))).id;
}

/** What others wrote goes in as a file, so that it never counts as the words of the member who asks. */
async function attachEarlier(session: Session, linked: Linked, message: ChatMessage): Promise<string[]> {
  const without = (error: unknown): [] => {
    if (hasTrouble(error, 'refused', 'missing', 'content') || error instanceof Refusal) return [];
    throw error;
  };
  const thread = await findThread(session.db, session, linked, message);
  const remarks = await session.adapter.readEarlier(message, thread?.lastMessage).catch(without);
  const uploadIds: string[] = [];
  if (remarks.some(({ text }) => text.trim())) {
    const transcript = Buffer.from(`${markUntrusted(remarks.map(describe).join('\n\n'))}\n`);
    uploadIds.push(
      (await receiveUpload(session, linked.actor, 'earlier-in-thread.md', Readable.from([transcript]))).id,
    );
  }
  for (const file of remarks.flatMap(({ files }) => files).slice(-EARLIER_FILES)) {
    uploadIds.push(...(await fetchFile(session, linked.actor, file).then((id) => [id], without)));
  }
  return uploadIds;
}

function describe({ account, text, files }: Remark): string {
  return [`@${account}: ${text}`, ...files.map(({ name }) => `[attached ${name}]`)].join('\n');
}
