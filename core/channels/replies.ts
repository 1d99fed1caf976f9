import { sql } from 'kysely';
import pLimit from 'p-limit';
import type { EndEvent } from '../../contracts/events.ts';
import { deltaReader } from '../events/deltas.ts';
import { readEvents } from '../events/read.ts';
import { againIf, type DueIn } from '../platform/chores.ts';
import { jsonb, now, type Row } from '../platform/database.ts';
import { derivedId } from '../platform/ids.ts';
import { failedWith } from './adapter.ts';
import { showAnswer, showArtifact, showOr } from './answers.ts';
import { approvalCard, openLink, plain, progressCard, questionCard } from './cards.ts';
import { ENDED_AT, show, type Slot } from './posts.ts';
import { readLog, type Announcement, type Progress } from './progress.ts';
import { oneAtATime, retryLater } from './retries.ts';
import type { Session } from './session.ts';

type Reply = Row<'channelReplies'>;

const BATCH = 1000;
const AT_ONCE = 8;
/** An edit notifies nobody. After this long, whoever asked has looked away, and the answer is a new message. */
const WATCHED_MS = 120_000;

/** A round of bringing each reply up to its run's log. A run that waits costs a row in one query. */
export function relayReplies(session: Session): () => Promise<DueIn> {
  const { db, channel, adapter, lease } = session;
  const start = oneAtATime(session);
  const limit = pLimit(AT_ONCE);
  let nextEditAt = 0;

  /** Progress shares one allowance, which leaves the rest of the platform's limit to answers and cards. */
  function takeTurn(): boolean {
    if (performance.now() < nextEditAt) return false;
    nextEditAt = performance.now() + adapter.limits.editMs;
    return true;
  }

  async function attempt(id: string): Promise<void> {
    const reply = await db.selectFrom('channelReplies').selectAll().where('id', '=', id).executeTakeFirst();
    if (!reply) return;
    const over = await relay(session, reply, takeTurn).catch(async (error: unknown) => {
      lease.assertHeld();
      return !(await retryLater(session, 'channelReplies', reply, error));
    });
    if (over) await db.deleteFrom('channelReplies').where('id', '=', id).execute();
  }

  return async () => {
    const unshown = sql<boolean>`exists (
      select from events where conversation_id = reply.conversation_id and seq > reply.shown_seq
        and run_id = reply.run_id and type <> 'conversation.titled'
    )`;
    const writing = sql<boolean>`exists (
      select from deltas where conversation_id = reply.conversation_id and run_id = reply.run_id and channel = 'text'
    )`;
    const open = await db
      .selectFrom('channelReplies as reply')
      .select(['id', sql<boolean>`due_at <= now() and (${unshown} or ${writing})`.as('isDue')])
      .where('channelId', '=', channel.id)
      .where(ENDED_AT, 'is', null)
      .orderBy('dueAt')
      .execute();
    for (const { id, isDue } of open) if (isDue) start(id, () => limit(() => attempt(id)));
    return againIf(open.length > 0);
  };
}

/** The place in the log moves only after all is shown, and showing again changes nothing. True once none can follow. */
async function relay(session: Session, reply: Reply, takeTurn: () => boolean): Promise<boolean> {
  const { id, conversationId, runId, shownSeq } = reply;
  const events = await readEvents(session.db, { conversationId, runId, after: shownSeq, limit: BATCH, order: 'asc' });
  const { progress, news, ending } = readLog(reply.progress, events);
  const urgent = ending || news.size > 0 || !reply.progress || events.length === BATCH;
  if (!urgent && !takeTurn()) return false;

  if (!ending) await showProgress(session, reply, progress);
  for (const [key, item] of news) await showNews(session, reply, slotOf(reply, key), item);
  if (ending) await showEnding(session, reply, progress, ending);
  if (ending?.type === 'run.completed') return true;
  // A run that failed or was stopped can be resumed. Under another id, it then goes on in new messages.
  const next = ending
    ? { id: derivedId('crp', id, ending.seq), shownSeq: ending.seq, progress: null }
    : { shownSeq: events.at(-1)?.seq ?? shownSeq, progress: jsonb(progress) };
  await session.db
    .updateTable('channelReplies')
    .set({ ...next, failures: 0, dueAt: now })
    .where((eb) => eb.and({ id, shownSeq }))
    .execute();
  return false;
}

function slotOf({ id, place }: Reply, key: string): Slot {
  return { ownerId: id, key, place };
}

async function showProgress(session: Session, reply: Reply, progress: Progress): Promise<void> {
  const pieces = await deltaReader(session.db, reply.conversationId, reply.runId).read();
  const written = pieces.filter(({ channel, callId }) => channel === 'text' && !callId);
  const draft = written.filter(({ attempt }) => attempt === written.at(-1)?.attempt).map(({ text }) => text);
  const card = progressCard(session, reply, progress, draft.join('') || (progress.answer?.text ?? ''));
  await showOr(session, slotOf(reply, 'progress'), card, { ...card, text: session.words.working });
}

async function showNews(session: Session, reply: Reply, slot: Slot, news: Announcement): Promise<unknown> {
  const inConsole = {
    text: session.words.seeConsole,
    footer: openLink(session, `/conversations/${reply.conversationId}`),
  };
  switch (news.kind) {
    case 'approval':
      return showOr(session, slot, approvalCard(session, news.approval), inConsole);
    case 'question':
      return showOr(session, slot, questionCard(session, reply, news.question, news.answer), inConsole);
    case 'file':
      return showArtifact(session, slot, news.artifact);
    case 'answer':
      return showAnswer(session, slot, news.text, inConsole.footer);
  }
}

async function showEnding(session: Session, reply: Reply, progress: Progress, ending: EndEvent): Promise<void> {
  const { words } = session;
  const link = openLink(session, `/conversations/${reply.conversationId}`);
  const text = describeEnding(session, ending, link) || words.done(progress.stepCount);
  const unwatched = progress.buried || Date.parse(ending.at) - Date.parse(progress.startedAt ?? '') > WATCHED_MS;
  const apart = unwatched && ending.type !== 'run.stopped' && reply.progress !== null;

  await showAnswer(session, slotOf(reply, apart ? 'answer' : 'progress'), text, link);
  if (!apart) return;
  const summary = ending.type === 'run.completed' ? words.done(progress.stepCount) : words.ended;
  await show(session, slotOf(reply, 'progress'), { text: summary, footer: link }).catch((error: unknown) => {
    // The answer is there, so this is not worth reporting as a failed delivery.
    if (!failedWith(error, 'refused')) throw error;
  });
}

function describeEnding({ words }: Session, ending: EndEvent, link: string): string {
  if (ending.type === 'run.failed') return `${words.failed(plain(ending.error, 1000))}\n\n${link}`;
  return ending.type === 'run.stopped' ? words.stopped : ending.text.trim();
}
