import { sql } from 'kysely';
import pLimit from 'p-limit';
import { againIf, type DueIn } from '../platform/chores.ts';
import { jsonb, now, updateRow, type Row } from '../platform/database.ts';
import { derivedId } from '../platform/ids.ts';
import type { Incoming } from './adapter.ts';
import { handlePress, markSecondTaps } from './button-presses.ts';
import { handleMessage } from './messages.ts';
import { show } from './posts.ts';
import { oneAtATime, retryLater } from './retries.ts';
import type { Session } from './session.ts';

interface Inbox {
  /** Once this has resolved, the event takes effect whatever dies next. */
  store: (incoming: Incoming) => Promise<void>;
  /** Starts on what is due. */
  handle: () => Promise<DueIn>;
}

/** Messages in one direct chat or thread are handled in order. A button waits for nothing. */
const QUEUE = sql<string>`case
  when incoming ->> 'kind' = 'press' then id
  when (incoming -> 'direct')::boolean then incoming -> 'place' ->> 'chat'
  else incoming ->> 'place'
end`;

export function openInbox(session: Session): Inbox {
  const { db, channel, lease } = session;
  const inOrder = pLimit(1);
  const start = oneAtATime(session);
  const mark = markSecondTaps();
  const unhandled = db
    .selectFrom('channelEvents')
    .where('channelId', '=', channel.id)
    .where('incoming', 'is not', null);

  async function drain(queue: string): Promise<void> {
    const first = unhandled
      .selectAll()
      .select((eb) => eb('dueAt', '<=', now).as('due'))
      .where(QUEUE, '=', queue)
      .orderBy('createdAt')
      .limit(1);
    for (let event; (event = await first.executeTakeFirst())?.due;) if (event) await attempt(event);
  }

  async function attempt({ id, incoming, failures }: Row<'channelEvents'>): Promise<void> {
    lease.assertHeld();
    try {
      if (incoming?.kind === 'press') await handlePress(session, incoming);
      else if (incoming) await handleMessage(session, { id, message: incoming });
    } catch (error) {
      lease.assertHeld();
      if (await retryLater(session, 'channelEvents', { id, failures }, error)) return;
      if (incoming?.kind === 'message') {
        const slot = { ownerId: id, key: 'response', place: incoming.place };
        // The fault may be that nothing can be said there.
        await show(session, slot, { text: session.words.notTaken }).catch(() => {});
      }
    }
    await updateRow(db, 'channelEvents', id, { incoming: null });
  }

  async function handle(): Promise<DueIn> {
    const queues = await unhandled.select(QUEUE.as('queue')).distinct().execute();
    for (const { queue } of queues) start(queue, () => drain(queue));
    return againIf(queues.length > 0);
  }

  async function store(incoming: Incoming): Promise<void> {
    const id = derivedId('cev', channel.id, incoming.place.chat, incoming.id);
    const insert = db
      .insertInto('channelEvents')
      .values({ id, channelId: channel.id, incoming: jsonb(incoming.kind === 'press' ? mark(incoming) : incoming) })
      .onConflict((conflict) => conflict.doNothing());
    await inOrder(() => insert.execute());
    handle().catch(() => {});
  }

  return { store, handle };
}
