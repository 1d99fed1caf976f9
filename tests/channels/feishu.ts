import { randomBytes } from 'node:crypto';
import protobuf from 'protobufjs';
import { countTables, startChatService, type ChatFile, type Posted, type StandIn } from './chat-service.ts';

const Frame = protobuf
  .parse(
    `syntax = "proto2";
    message Header { required string key = 1; required string value = 2; }
    message Frame {
      required uint64 SeqID = 1; required uint64 LogID = 2; required int32 service = 3; required int32 method = 4;
      repeated Header headers = 5; optional bytes payload = 8;
    }`,
  )
  .root.lookupType('Frame');

interface Sending {
  receive_id?: string;
  msg_type: string;
  content: string;
  uuid?: string;
}

const CLIENT_CONFIG = { PingInterval: 120, ReconnectCount: -1, ReconnectInterval: 120, ReconnectNonce: 30 };
const CARD_BYTES = 30_000;

const ok = (data: object = {}) => Response.json({ code: 0, msg: 'success', data });
const no = (code: number, msg: string, status = 400, headers = {}) => Response.json({ code, msg }, { status, headers });
const newId = (prefix: string) => `${prefix}_${randomBytes(8).toString('hex')}`;

function toFrame(method: number, headers: Record<string, string>, payload: Buffer): Uint8Array {
  const list = Object.entries(headers).map(([key, value]) => ({ key, value }));
  return Frame.encode({ SeqID: 1, LogID: 1, service: 7, method, headers: list, payload }).finish();
}

/** Feishu's open API and its long connection. */
export async function startFeishu() {
  const [appId, appSecret, bot] = [newId('cli'), randomBytes(16).toString('hex'), newId('ou')];
  const [tokens, tickets, chats] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const files = new Map<string, ChatFile>();
  const written = new Map<string, { chat_id: string; msg_type: string; body: object; sender: object }>();
  const [recalled, unreachable] = [new Set<string>(), new Set<string>()];
  const byUuid = new Map<string | undefined, string>();

  async function send(chat: string, thread: string | undefined, body: Sending): Promise<Response> {
    if (!chats.has(chat)) return no(230002, 'Bot/User can NOT be out of the chat.');
    if ((body.uuid?.length ?? 0) > 50) return no(230001, 'Your request contains an invalid request parameter.');
    if (body.uuid && byUuid.has(body.uuid)) return ok({ message_id: byUuid.get(body.uuid) });
    if (service.isOverRate(chat, 5, 5)) return no(230020, 'This operation triggers the frequency limit.');
    const fault = service.faults.shift();
    if (fault === 'rate limit')
      return no(99991400, 'request trigger frequency limit', 429, { 'x-ogw-ratelimit-reset': '1' });
    if (fault === 'server error') return new Response('Bad Gateway', { status: 502 });
    if (fault === 'content refused') return no(230028, 'The messages do NOT pass the audit.');
    const file = body.msg_type === 'file' ? files.get(JSON.parse(body.content).file_key) : undefined;
    const shown = file ? { text: '', buttons: [], file } : render(body);
    if (shown instanceof Response) return shown;
    const id = newId('om');
    service.posted.push({ id, chat, thread, versions: [shown.text], ...shown });
    byUuid.set(body.uuid, id);
    await service.spoil(fault);
    return ok({ message_id: id, chat_id: chat });
  }

  const routes: Record<string, (request: Request, id: string, key: string) => Response | Promise<Response>> = {
    'GET bot/v3/info': () => Response.json({ code: 0, msg: 'ok', bot: { open_id: bot, app_name: 'perdure' } }),
    'GET im/v1/chats/:': () => ok({ name: '#releases' }),
    async 'POST im/v1/messages'(request) {
      const body = (await request.json()) as Sending;
      if (new URL(request.url).searchParams.get('receive_id_type') === 'chat_id')
        return send(body.receive_id!, undefined, body);
      if (unreachable.has(body.receive_id!)) return no(230013, 'Bot has NO availability to this user.');
      const shown = render(body);
      if (shown instanceof Response) return shown;
      service.whispers.push({ account: body.receive_id!, text: shown.text });
      return ok({ message_id: newId('om') });
    },
    'POST im/v1/messages/:/reply': async (request, id) =>
      recalled.has(id)
        ? no(230011, 'The message was withdrawn.')
        : send(written.get(id)!.chat_id, id, (await request.json()) as Sending),
    async 'PATCH im/v1/messages/:'(request, id) {
      const message = service.posted.find((one) => one.id === id && !one.deleted);
      if (!message) return no(230011, 'The message was withdrawn.');
      if (service.isOverRate(id, 5, 5)) return no(230020, 'This operation triggers the frequency limit.');
      const shown = render((await request.json()) as Sending);
      if (shown instanceof Response) return shown;
      Object.assign(message, shown).versions.push(shown.text);
      return ok();
    },
    'GET im/v1/messages/:': (_request, id) => ok({ items: [{ message_id: id, ...written.get(id) }] }),
    'GET im/v1/messages/:/resources/:': (_request, id, key) =>
      written.has(id) && files.has(key) ? new Response(files.get(key)!.content) : no(234003, 'File not in msg.'),
    async 'POST im/v1/files'(request) {
      const form = await request.formData();
      const content = Buffer.from(await (form.get('file') as File).arrayBuffer());
      if (content.length === 0) return no(234010, "File's size can't be 0.");
      if (content.length > 30 * 2 ** 20) return no(234006, 'The file size exceed the max value.');
      const key = newId('file');
      files.set(key, { name: form.get('file_name') as string, content });
      return ok({ file_key: key });
    },
  };

  async function signIn(request: Request, path: string): Promise<Response> {
    const body = (await request.json()) as Record<string, string>;
    const good = (body.app_id ?? body.AppID) === appId && (body.app_secret ?? body.AppSecret) === appSecret;
    const secret = newId('t');
    if (path === '/callback/ws/endpoint') {
      if (!good) return no(514, 'auth failed', 200);
      tickets.add(secret);
      return ok({
        URL: `wss://${service.host}/ws/v2?ticket=${secret}&device_id=1&service_id=7`,
        ClientConfig: CLIENT_CONFIG,
      });
    }
    if (!good) return no(10014, 'app secret invalid', 200);
    tokens.add(secret);
    return Response.json({ code: 0, msg: 'ok', tenant_access_token: secret, expire: 7200 });
  }

  const service = await startChatService({
    async answer(request) {
      const { pathname } = new URL(request.url);
      if (/\/(ws\/endpoint|tenant_access_token\/internal)$/.test(pathname)) return signIn(request, pathname);
      if (!tokens.has(request.headers.get('authorization')?.replace('Bearer ', '') ?? '')) {
        return no(99991663, 'Invalid access token for authorization.');
      }
      const ids: string[] = [];
      const pattern = pathname.replace('/open-apis/', '').replaceAll(/\w+_[0-9a-f]{16}/g, (id) => (ids.push(id), ':'));
      return routes[`${request.method} ${pattern}`]?.(request, ids[0]!, ids[1]!) ?? new Response('', { status: 404 });
    },
    admits: ({ searchParams }) => tickets.delete(searchParams.get('ticket') ?? ''),
    greet(socket) {
      socket.on('message', (data: Buffer) => {
        const frame = Frame.toObject(Frame.decode(data));
        if (frame.method === 0)
          return socket.send(toFrame(0, { type: 'pong' }, Buffer.from(JSON.stringify(CLIENT_CONFIG))));
        const { value: id } = frame.headers.find(({ key }: { key: string }) => key === 'message_id');
        if (JSON.parse(frame.payload.toString()).code === 200) service.acknowledge(id);
      });
    },
  });

  /** In two frames, as a large event comes. */
  function deliver(type: string, event: object): Promise<void> {
    const id = newId('ev');
    const header = { event_id: id, event_type: type, app_id: appId, create_time: String(Date.now()) };
    const payload = Buffer.from(JSON.stringify({ schema: '2.0', header, event }));
    return service.deliver(id, (socket) => {
      for (const [seq, piece] of [payload.subarray(0, 100), payload.subarray(100)].entries()) {
        socket.send(toFrame(1, { type: 'event', message_id: id, trace_id: id, sum: '2', seq: String(seq) }, piece));
      }
    });
  }

  const newChat = () => [...chats.add(newId('oc'))].at(-1)!;

  const standIn: StandIn = {
    ...service,
    settings: { platform: 'feishu', url: service.url, appId, appSecret, language: 'en' },
    wrongCredentials: { appSecret: 'wrong' },
    newPerson: () => ({ account: newId('ou'), chat: newChat() }),
    newGroup: newChat,
    say(from, { text = '', chat = from.chat, thread, mention = chat !== from.chat, file }) {
      const [id, key] = [newId('om'), newId('file')];
      if (file) files.set(key, file);
      const type = file ? 'file' : 'text';
      const content = JSON.stringify(
        file ? { file_key: key, file_name: file.name } : { text: mention ? `@_user_1 ${text}` : text },
      );
      written.set(id, { chat_id: chat, msg_type: type, body: { content }, sender: { id: from.account } });
      const message = {
        message_id: id,
        root_id: thread,
        parent_id: thread,
        chat_id: chat,
        chat_type: chat === from.chat ? 'p2p' : 'group',
        message_type: type,
        content,
        mentions: mention ? [{ key: '@_user_1', id: { open_id: bot }, name: 'perdure' }] : undefined,
      };
      const sender = { sender_id: { open_id: from.account }, sender_type: 'user' };
      const redeliver = () => deliver('im.message.receive_v1', { sender, message });
      return { id, acknowledged: redeliver(), redeliver };
    },
    press: ({ account }, { id, chat, buttons }, label) =>
      deliver('card.action.trigger', {
        operator: { open_id: account },
        action: { tag: 'button', value: buttons.find((one) => one.label === label)!.value },
        context: { open_message_id: id, open_chat_id: chat },
      }),
  };
  return { ...standIn, files, recalled, unreachable, expireTokens: () => tokens.clear() };
}

interface Element {
  tag: string;
  content?: string;
  columns?: { elements: { text: { content: string }; behaviors: { value: object }[] }[] }[];
}

/** What the card shows, or Feishu's error for it. */
function render(body: Sending): Pick<Posted, 'text' | 'buttons'> | Response {
  if (Buffer.byteLength(JSON.stringify(body)) > CARD_BYTES)
    return no(230025, 'The length of the message content reaches its limit.');
  const card = JSON.parse(body.content) as { config: { update_multi?: boolean }; body: { elements: Element[] } };
  const { elements } = card.body;
  const text = elements.flatMap(({ content }) => content ?? []).join('\n');
  const problem =
    (countTables(text) > 5 && 'ErrCode: 11310; ErrMsg: card table number over limit') ||
    (/!\[.*\]\((?!img_)/.test(text) && 'ErrCode: 200570; ErrMsg: card contains invalid image keys') ||
    (!card.config.update_multi && 'ErrMsg: update_multi must be true');
  if (problem) return no(230099, `Failed to create card content, ext=${problem}`);
  const buttons = elements
    .flatMap(({ columns = [] }) => columns.flatMap((column) => column.elements))
    .map((button) => ({ label: button.text.content, value: button.behaviors[0]!.value }));
  return { text, buttons };
}
