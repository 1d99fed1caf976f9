import { SocketModeClient } from '@slack/socket-mode';
import { LogLevel, WebClient, type WebClientOptions } from '@slack/web-api';
import { Agent, fetch } from 'undici';
import { z } from 'zod';
import {
  PlatformError,
  SILENT,
  type Adapter,
  type AdapterSettings,
  type Idempotency,
  type ChatLocation,
} from '../adapter.ts';
import { toMessage, toMrkdwn } from './blocks.ts';
import { readPayload, SlackMessage, toRemark } from './events.ts';
import { explain, fromStatus } from './failures.ts';

// A message takes 12,000 characters and one table, and `chat.update` 50 calls a minute. A file is held in memory.
const LIMITS = { weight: 11_000, tables: 1, fileBytes: 100 * 2 ** 20, editMs: 1500 };
const TIMEOUT_MS = 30_000;
const CLOCK_SKEW_SECONDS = 60;
const HISTORY_PAGES = 5;
/** To unfurl a link, Slack would fetch whatever address the model wrote. An edit's `parse` is `client` by default. */
const AS_WRITTEN = { unfurl_links: false, unfurl_media: false, parse: 'none' } as const;

const logger = { ...SILENT, setLevel() {}, setName() {}, getLevel: () => LogLevel.ERROR };

export async function openSlack({ url, credentials, dial }: AdapterSettings): Promise<Adapter> {
  const { botToken, appToken = '' } = credentials;
  const dispatcher = new Agent({
    headersTimeout: TIMEOUT_MS,
    bodyTimeout: TIMEOUT_MS,
    connect({ hostname, port, protocol }, settle) {
      const secure = protocol === 'https:';
      dial(hostname, Number(port || (secure ? 443 : 80)), secure).then(
        (socket) => settle(null, socket),
        (error: Error) => settle(error, null),
      );
    },
  });
  // The SDK's own retries could post twice, and would not outlive the worker.
  const options: WebClientOptions = {
    slackApiUrl: `${url.href.replace(/\/(api\/?)?$/, '')}/api/`,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    async fetch(address, init) {
      // Node's own `FormData` means nothing to the package's `fetch`, so Node encodes the body.
      const request = new Request(address, init as RequestInit);
      const { method, headers, redirect } = request;
      return fetch(address, { method, headers: [...headers], body: await request.bytes(), redirect, dispatcher });
    },
  };
  const web = new WebClient(botToken, { ...options, logger });
  const { user_id: botUser = '', team_id: team, user: name = '' } = await web.auth.test().catch(explain);

  async function readSince(
    { chat: channel, thread }: ChatLocation,
    oldest: string | undefined,
  ): Promise<SlackMessage[]> {
    const query = { channel, oldest, limit: 200, include_all_metadata: true };
    const messages: SlackMessage[] = [];
    let cursor: string | undefined;
    for (let pages = 0; pages === 0 || (cursor && pages < HISTORY_PAGES); pages++) {
      const reading = thread
        ? web.conversations.replies({ ...query, cursor, ts: thread })
        : web.conversations.history({ ...query, cursor });
      const page = await reading.catch(explain);
      messages.push(...z.array(SlackMessage).parse(page.messages ?? []));
      cursor = page.response_metadata?.next_cursor;
    }
    return messages;
  }

  /** Slack has no idempotency key, so after an attempt of unknown outcome we look. Without the right to, we send. */
  async function sentBefore(place: ChatLocation, { triedAt }: Idempotency, skew: number): Promise<SlackMessage[]> {
    if (!triedAt) return [];
    const messages = await readSince(place, (triedAt.getTime() / 1000 - skew).toFixed(6)).catch((error: unknown) => {
      if (error instanceof PlatformError && error.kind === 'refused') return [];
      throw error;
    });
    return messages.filter(({ user }) => user === botUser);
  }

  return {
    bot: { id: `${team} ${botUser}`, name },
    limits: LIMITS,

    async listen(receive) {
      const clientOptions = { ...options };
      const socket = new SocketModeClient({ appToken, dispatcher, logger, clientOptions, autoReconnectEnabled: false });
      const lost = new Promise((resolve) => socket.once('disconnected', resolve));
      socket.on('slack_event', ({ body, ack }: { body: unknown; ack: () => Promise<void> }) => {
        const incoming = readPayload(body, botUser);
        // What is not acknowledged comes again.
        Promise.resolve(incoming && receive(incoming))
          .then(() => ack())
          .catch(() => {});
      });
      const close = (): void => void socket.disconnect();
      const silence = setTimeout(close, TIMEOUT_MS);
      await socket
        .start()
        .catch((error: unknown) => explain(error ?? new Error('the connection closed')))
        .finally(() => clearTimeout(silence));
      return { lost, [Symbol.dispose]: close };
    },

    async post(place, card, once) {
      const sent = await sentBefore(place, once, CLOCK_SKEW_SECONDS);
      const earlier = sent.find(({ metadata }) => metadata?.event_payload.key === once.key);
      if (earlier) return earlier.ts;
      const metadata = { event_type: 'perdure_message', event_payload: { key: once.key } };
      const message = { channel: place.chat, thread_ts: place.thread, ...toMessage(card), ...AS_WRITTEN, metadata };
      return (await web.chat.postMessage(message).catch(explain)).ts ?? '';
    },

    async edit(channel, ts, card) {
      await web.chat.update({ channel, ts, ...toMessage(card), ...AS_WRITTEN }).catch(explain);
    },

    async whisper({ chat: channel, thread }, user, text) {
      await web.chat.postEphemeral({ channel, user, thread_ts: thread, text: toMrkdwn(text) }).catch(explain);
    },

    async upload(place, { name: filename, content }, once) {
      // A file carries no key. Sending it twice is better than taking an older one for it.
      const files = (await sentBefore(place, once, 0)).flatMap((message) => message.files);
      if (files.some((file) => file.name === filename && file.size === content.length)) return;
      const file = { file: content, filename, channel_id: place.chat };
      await web.filesUploadV2(place.thread ? { ...file, thread_ts: place.thread } : file).catch(explain);
    },

    async download({ ref }) {
      const { file } = await web.files.info({ file: ref }).catch(explain);
      const address = URL.parse(file?.url_private_download ?? '');
      // The request carries the token, and whoever shares a file from elsewhere chooses its address.
      if (file?.is_external || address?.protocol !== url.protocol || !`.${address.host}`.endsWith(`.${url.host}`)) {
        throw new PlatformError('refused', 'It is not stored in Slack. Upload the file itself.');
      }
      const headers = { authorization: `Bearer ${botToken}` };
      const response = await fetch(address, { headers, dispatcher, redirect: 'manual' }).catch(explain);
      if (response.ok && response.body) return response.body;
      await response.body?.cancel();
      throw fromStatus(response.status);
    },

    async readEarlier({ id, place }, after = '0') {
      const messages = await readSince(place, after);
      return messages
        .filter(
          ({ ts, user }) =>
            Number(ts) > Number(after) && Number(ts) < Number(id) && (user !== botUser || after === '0'),
        )
        .map((message) => toRemark(message, botUser));
    },

    async nameOf(chat) {
      const { channel } = await web.conversations.info({ channel: chat }).catch(explain);
      return channel?.name ? `#${channel.name}` : chat;
    },

    [Symbol.dispose]: () => void dispatcher.destroy().catch(() => {}),
  };
}
