import { Readable } from 'node:stream';
import { Client, DefaultCache, EventDispatcher, WSClient } from '@larksuiteoapi/node-sdk';
import { z } from 'zod';
import {
  failedWith,
  PlatformError,
  SILENT as logger,
  type Adapter,
  type AdapterSettings,
  type Incoming,
  type ChatLocation,
} from '../adapter.ts';
import { toContent } from './cards.ts';
import { readContent, readMessage, readPress } from './events.ts';
import { createAgent, createHttp } from './http.ts';

// A card takes 30 kB. Five tables are documented, and more than three have been seen to fail.
const LIMITS = { weight: 24_000, tables: 3, fileBytes: 30_000_000, editMs: 500 };
const TIMEOUT_SECONDS = 30;

const BotInfo = z.object({ bot: z.object({ open_id: z.string(), app_name: z.string() }) });

/** Also Lark, which is the same product at another address. */
export async function openFeishu(settings: AdapterSettings): Promise<Adapter> {
  const { appId = '', appSecret = '' } = settings.credentials;
  const app = { appId, appSecret, domain: settings.url.href.replace(/\/$/, ''), logger };
  const agent = createAgent(settings);
  // The SDK's own cache is shared by the process and keyed by App ID, which is no secret.
  const cache = new DefaultCache();
  const httpInstance = createHttp(agent, (_error, staleToken) => staleToken && cache.values.clear());
  const client = new Client({ ...app, cache, httpInstance });
  const { im } = client;
  const bot = BotInfo.safeParse(await client.request({ method: 'GET', url: '/open-apis/bot/v3/info' })).data?.bot;
  if (!bot) throw new PlatformError('account', 'The app has no bot. Add that feature to it, and publish a version.');

  /** Feishu sends one message for a `uuid` within an hour. */
  async function send({ chat, thread }: ChatLocation, type: string, content: string, uuid: string): Promise<string> {
    const data = { msg_type: type, content, uuid };
    const toChat = () =>
      im.message.create({ params: { receive_id_type: 'chat_id' }, data: { ...data, receive_id: chat } });
    const toThread = (root: string) =>
      im.message
        .reply({ path: { message_id: root }, data: { ...data, reply_in_thread: true } })
        .catch((error: unknown) => {
          // Its first message was recalled, or takes no thread. The same people read the chat.
          if (failedWith(error, 'missing', 'refused')) return toChat();
          throw error;
        });
    return (await (thread ? toThread(thread) : toChat())).data?.message_id ?? '';
  }

  return {
    bot: { id: bot.open_id, name: bot.app_name },
    limits: LIMITS,

    async listen(receive) {
      const [opened, lost] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
      // Its own reconnection can take minutes, and tells nobody why it fails.
      const socket = new WSClient({
        ...app,
        agent,
        httpInstance: createHttp(agent, opened.reject),
        autoReconnect: false,
        handshakeTimeoutMs: TIMEOUT_SECONDS * 1000,
        wsConfig: { pingTimeout: TIMEOUT_SECONDS },
        onReady: opened.resolve,
        onError: () => opened.reject(new PlatformError('busy', 'The long connection to Feishu could not be opened.')),
      });
      // If this throws, the SDK answers 500, and the event comes again.
      async function take(incoming: Incoming | undefined): Promise<object> {
        if (incoming) await receive(incoming);
        return {};
      }
      const eventDispatcher = new EventDispatcher({ logger, cache }).register({
        'im.message.receive_v1': (data: unknown) => take(readMessage(data, bot.open_id)),
        'card.action.trigger': (data: unknown) => take(readPress(data)),
      });
      await socket.start({ eventDispatcher });
      await opened.promise.catch((error: unknown) => {
        socket.close({ force: true });
        throw error;
      });
      const watch = setInterval(() => socket.getConnectionStatus().state !== 'connected' && lost.resolve(), 250);
      return {
        lost: lost.promise,
        [Symbol.dispose]() {
          clearInterval(watch);
          socket.close({ force: true });
        },
      };
    },

    post: (place, card, { key }) => send(place, 'interactive', toContent(card), key),

    async edit(_chat, messageId, card) {
      await im.message.patch({ path: { message_id: messageId }, data: { content: toContent(card) } });
    },

    async whisper(_place, account, text) {
      const data = { receive_id: account, msg_type: 'interactive', content: toContent({ text }) };
      await im.message.create({ params: { receive_id_type: 'open_id' }, data });
    },

    async upload(place, { name, content }, { key }) {
      const stored = await im.file.create({ data: { file_type: 'stream', file_name: name, file: content } });
      await send(place, 'file', JSON.stringify({ file_key: stored?.file_key }), key);
    },

    async download({ ref }) {
      const [messageId, key, type] = JSON.parse(ref) as [string, string, string];
      const resource = await im.messageResource.get({
        path: { message_id: messageId, file_key: key },
        params: { type },
      });
      return Readable.from(resource.getReadableStream());
    },

    /** A file is a message of its own and can mention nobody, so in a group people reply to it. */
    async readEarlier({ parent, place }, after) {
      if (!parent || (after && parent === place.thread)) return [];
      const [item] = (await im.message.get({ path: { message_id: parent } })).data?.items ?? [];
      if (!item?.body || item.deleted) return [];
      const written = { id: parent, type: item.msg_type ?? '', content: item.body.content, mentions: item.mentions };
      return [{ account: item.sender?.id ?? '', ...readContent(written, bot.open_id) }];
    },

    nameOf: async (chat) => (await im.chat.get({ path: { chat_id: chat } })).data?.name || chat,

    [Symbol.dispose]: () => agent.destroy(),
  };
}
