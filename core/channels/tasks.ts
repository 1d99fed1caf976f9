import { Readable } from 'node:stream';
import { StartRun } from '../../contracts/runs.ts';
import { startRunIn } from '../actions/start-run.ts';
import { receiveUpload } from '../conversations/uploads.ts';
import { jsonb } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { derivedId } from '../platform/ids.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { markUntrusted } from '../web/untrusted.ts';
import { failedWith, type ChatMessage, type ChatPost, type RemoteFile } from './adapter.ts';
import type { Linked } from './links.ts';
import type { Session } from './session.ts';
import { enterThread, findThread } from './threads.ts';

export interface MessageEvent {
  id: string;
  message: ChatMessage;
}

const EARLIER_FILES = 10;

/** The run, its reply and the end of the event are one commit, so a crash at any point leaves all or nothing. */
export async function startTask(session: Session, linked: Linked, { id, message }: MessageEvent): Promise<void> {
  const { db, channel, words, outbox } = session;
  requireRole(linked.actor, 'member', 'send a task');
  const uploadIds = await gatherFiles(session, linked, message);
  const task = message.text.trim() || (uploadIds.length > 0 ? words.seeAttached : words.seeAbove);
  const request = StartRun.safeParse({ task, uploadIds });
  if (!request.success) throw new Refusal('invalid', request.error.issues.map((issue) => issue.message).join(' '));

  await db.transaction().execute(async (tx) => {
    // Locked first, as deleting the channel does.
    await tx.selectFrom('channels').select('id').where('id', '=', channel.id).forKeyShare().execute();
    const handling = tx.updateTable('channelEvents').set({ incoming: null }).where('id', '=', id);
    if (!(await handling.where('incoming', 'is not', null).returning('id').executeTakeFirst())) return;
    const conversationId = await enterThread(tx, session, linked, message);
    const { runId, after } = await startRunIn(tx, linked.actor, {
      ...request.data,
      conversationId,
      trigger: 'channel',
    });
    await tx
      .insertInto('channelReplies')
      .values({
        id: derivedId('crp', id),
        channelId: channel.id,
        linkId: message.direct ? linked.link.id : null,
        conversationId,
        runId,
        place: jsonb(message.place),
        shownSeq: after,
      })
      // A message that joins a run shares that run's reply.
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  });
  outbox.flush();
}

async function gatherFiles(session: Session, linked: Linked, message: ChatMessage): Promise<string[]> {
  const uploadIds: string[] = [];
  for (const file of message.files) {
    const fetching = fetchFile(session, linked.actor, file).catch((error: unknown) => {
      if (!failedWith(error, 'refused', 'missing', 'content')) throw error;
      throw new Refusal('invalid', session.words.fileUnread(file.name, error.message));
    });
    uploadIds.push(await fetching);
  }
  if (!message.direct && message.parent) uploadIds.push(...(await attachEarlier(session, linked, message)));
  return uploadIds;
}

async function fetchFile(session: Session, actor: Actor, file: RemoteFile): Promise<string> {
  return (await receiveUpload(session, actor, file.name, await session.adapter.download(file))).id;
}

/** What others wrote goes in as a file, so that it never counts as the words of the member who asks. */
async function attachEarlier(session: Session, linked: Linked, message: ChatMessage): Promise<string[]> {
  const without = (error: unknown): [] => {
    if (failedWith(error, 'refused', 'missing', 'content') || error instanceof Refusal) return [];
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

function describe({ account, text, files }: ChatPost): string {
  return [`@${account}: ${text}`, ...files.map(({ name }) => `[attached ${name}]`)].join('\n');
}
