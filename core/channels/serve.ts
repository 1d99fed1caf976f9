import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { recordAudit } from '../audit/record.ts';
import type { Chore } from '../platform/chores.ts';
import { updateRow } from '../platform/database.ts';
import { isDuplicate, isOutage, messageOf, Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { failedWith, PlatformError, type Adapter } from './adapter.ts';
import { tellApprovers } from './approvers.ts';
import { credentialsOf, type ChannelRow } from './channels.ts';
import { dialFor } from './dial.ts';
import { openInbox } from './inbox.ts';
import { PLATFORMS } from './platforms.ts';
import { forgetOld } from './posts.ts';
import { relayReplies } from './replies.ts';
import { postResults } from './results.ts';
import { pauseAfter } from './retries.ts';
import type { Lease, Session } from './session.ts';
import { WORDS } from './words.ts';

/** A connection that is lost sooner counts as a failure, so that it is not opened again at full speed. */
const STEADY_MS = 10_000;

/** Keeps a channel connected and its work moving, until the lease ends. */
export async function serveChannel(services: Services, channel: ChannelRow, lease: Lease): Promise<void> {
  const { db, config, log } = services;
  const { signal } = lease;
  const ended = signal.aborted ? Promise.resolve() : once(signal, 'abort');
  const platform = PLATFORMS[channel.platform];
  const url = new URL(channel.url ?? platform.url);

  async function report(connected: boolean, problem: string | null = null): Promise<void> {
    if (signal.aborted) return;
    const { id, revision } = channel;
    await db
      .updateTable('channels')
      .set({ connected, problem })
      .where((eb) => eb.and({ id, revision }))
      .execute();
  }

  /** Undefined if the lease ends first. */
  async function persist<Result>(attempt: () => Promise<Result>): Promise<Result | undefined> {
    for (let failures = 1; !signal.aborted; failures++) {
      try {
        return await attempt();
      } catch (error) {
        if (signal.aborted) break;
        const known = error instanceof PlatformError || error instanceof Refusal || isOutage(error);
        const cause = known ? { reason: messageOf(error) } : { err: error };
        log.warn({ channelId: channel.id, ...cause }, 'A channel cannot connect');
        await report(false, messageOf(error)).catch(() => {});
        const seconds = failedWith(error, 'account') ? 60 : pauseAfter(failures, error);
        await sleep(seconds * 1000, undefined, { signal }).catch(() => {});
      }
    }
    return undefined;
  }

  using adapter = await persist(async () => {
    using opening = new DisposableStack();
    const credentials = credentialsOf(config, channel);
    const opened = opening.use(await platform.open({ url, credentials, dial: dialFor(services, channel) }));
    await adoptBot(services, channel, url, opened.bot);
    opening.move();
    return opened;
  });
  if (!adapter) return;
  const session: Session = { ...services, channel, adapter, lease, words: WORDS[channel.language] };
  const inbox = openInbox(session);

  async function stayConnected(opened: Adapter): Promise<void> {
    while (!signal.aborted) {
      await persist(async () => {
        using connection = await opened.listen(inbox.store);
        const steadyAt = performance.now() + STEADY_MS;
        await report(true);
        await Promise.race([connection.lost, ended]);
        await report(false);
        if (performance.now() < steadyAt) await sleep(1000, undefined, { signal });
      });
    }
  }

  // Replies go out over plain HTTP, so they do not wait for the long connection.
  const chores: Chore[] = [
    { name: 'handle chat events', seconds: 1, wakeOn: ['channelEvents'], run: inbox.handle },
    { name: 'relay replies', seconds: 0.25, wakeOn: ['channelReplies', 'runs'], run: relayReplies(session) },
    { name: 'post results', seconds: 1, wakeOn: ['channelResults'], run: postResults(session) },
    { name: 'tell approvers', seconds: 1, wakeOn: ['approvals'], run: tellApprovers(session) },
    { name: 'forget old chat events', seconds: 3600, run: () => forgetOld(db, channel.id) },
  ];
  const named = chores.map((chore) => ({ ...chore, name: `${chore.name} (${channel.id})` }));
  await Promise.all([stayConnected(adapter), services.chores.repeat(named, signal)]);
}

/** Under another bot the same ids may mean other people, so nothing that was known of the old one is kept. */
async function adoptBot({ db }: Services, channel: ChannelRow, url: URL, bot: Adapter['bot']): Promise<void> {
  const { id, revision, workspaceId, name } = channel;
  const botId = `${url.host} ${bot.id}`;
  const adopting = db.transaction().execute(async (tx) => {
    const before = await tx
      .selectFrom('channels')
      .select('botId')
      .where((eb) => eb.and({ id, revision }))
      .forNoKeyUpdate()
      .executeTakeFirst();
    if (!before) return;
    await updateRow(tx, 'channels', id, { botId, botName: bot.name });
    if (!before.botId || before.botId === botId) return;
    for (const table of KNOWN_OF_A_BOT) await tx.deleteFrom(table).where('channelId', '=', id).execute();
    await recordAudit(tx, { workspaceId, action: 'channel.bot-replaced', target: name, details: { bot: bot.name } });
  });
  await adopting.catch((error: unknown) => {
    if (!isDuplicate(error)) throw error;
    throw new PlatformError('account', 'Another channel already uses this app. Remove that one, or create a new app.');
  });
}

const KNOWN_OF_A_BOT = [
  'channelLinks',
  'channelChats',
  'channelThreads',
  'channelEvents',
  'channelReplies',
  'channelPosts',
  'channelResults',
] as const;
