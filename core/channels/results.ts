import { againIf, type DueIn } from '../platform/chores.ts';
import { now, type Row } from '../platform/database.ts';
import { showAnswer, showArtifact } from './answers.ts';
import { openLink, plain } from './cards.ts';
import type { Slot } from './posts.ts';
import { oneAtATime, retryLater } from './retries.ts';
import type { Session } from './session.ts';

type Result = Row<'channelResults'>;

/** A round of posting what schedules and triggers came to: the oldest for each chat, since a chat takes about one a second. */
export function postResults(session: Session): () => Promise<DueIn> {
  const { db, channel, lease } = session;
  const start = oneAtATime(session);
  const waiting = db.selectFrom('channelResults').where('channelId', '=', channel.id);

  async function postNext(chat: string): Promise<void> {
    const result = await waiting
      .selectAll()
      .select((eb) => eb('dueAt', '<=', now).as('due'))
      .where('chat', '=', chat)
      .orderBy('createdAt')
      .orderBy('id')
      .limit(1)
      .executeTakeFirst();
    if (!result?.due) return;
    try {
      await showResult(session, result);
    } catch (error) {
      lease.assertHeld();
      if (await retryLater(session, 'channelResults', result, error)) return;
    }
    await db.deleteFrom('channelResults').where('id', '=', result.id).execute();
  }

  return async () => {
    const chats = await waiting.select('chat').distinct().execute();
    for (const { chat } of chats) start(chat, () => postNext(chat));
    return againIf(chats.length > 0);
  };
}

async function showResult(session: Session, result: Result): Promise<void> {
  const { id, chat, conversationId, runId } = result;
  const slotOf = (key: string): Slot => ({ ownerId: id, key, place: { chat } });
  const link = openLink(session, result.path);
  await showAnswer(session, slotOf('answer'), describe(session, result, link), link);
  if (!conversationId || !runId) return;
  const artifacts = await session.db
    .selectFrom('artifacts')
    .selectAll()
    .distinctOn('path')
    .where((eb) => eb.and({ conversationId, runId }))
    .orderBy('path')
    .orderBy('version', 'desc')
    .execute();
  for (const artifact of artifacts) await showArtifact(session, slotOf(artifact.id), artifact);
}

function describe({ words }: Session, { automationName, outcome, text }: Result, link: string): string {
  const said = { completed: text.trim(), failed: words.failed(plain(text, 1000)), paused: plain(text, 1000) }[outcome];
  return `**${plain(automationName)}** · ${link}\n\n${said || words.done(0)}`;
}
