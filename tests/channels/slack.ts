import { randomUUID } from 'node:crypto';
import type { KnownBlock } from '@slack/web-api';
import { SLACK_SCOPES } from '../../contracts/channel-setup.ts';
import { countTables, startChatService, type ChatFile, type Posted, type StandIn } from './chat-service.ts';

type Arguments = Record<string, string>;
type Stored = { channel: string; ts: string; thread_ts?: string } & Record<string, unknown>;

const SCOPES: Record<string, string> = {
  'chat.postMessage': 'chat:write',
  'chat.update': 'chat:write',
  'chat.postEphemeral': 'chat:write',
  'conversations.history': 'im:history',
  'conversations.replies': 'channels:history',
  'conversations.info': 'channels:read',
  'files.info': 'files:read',
  'files.getUploadURLExternal': 'files:write',
  'files.completeUploadExternal': 'files:write',
};

const ok = (more: object = {}) => Response.json({ ok: true, ...more });
const no = (error: string, more: object = {}) => Response.json({ ok: false, error, ...more });
const rateLimited = () =>
  Response.json({ ok: false, error: 'ratelimited' }, { status: 429, headers: { 'retry-after': '1' } });
const newId = (prefix: string) => prefix + randomUUID().slice(0, 8).toUpperCase();

/** Slack's Web API and Socket Mode, for an app made from our manifest that also subscribes to `message.channels`. */
export async function startSlack() {
  const [bot, botToken, appToken] = [newId('U'), `xoxb-${randomUUID()}`, `xapp-1-${randomUUID()}`];
  const [tickets, chats] = [new Set<string>(), new Set<string>()];
  /** What was refused once is refused again. */
  const refusedBlocks = new Set<string>();
  const renderUnlessRefused = (blocks: string) => (refusedBlocks.has(blocks) ? 'invalid_blocks' : render(blocks));
  const files = new Map<string, ChatFile & { address?: string; external?: boolean }>();
  const history: Stored[] = [];
  /** The calls that left it to Slack to look for links and names in a message. */
  const parsed: string[] = [];
  let lastTime = 0;

  const newTs = () => ((lastTime = Math.max(lastTime + 10, Date.now() * 1000)) / 1e6).toFixed(6);
  const describeFile = (id: string) => {
    const { name, content, external = false, address = `${service.url}/files-pri/${id}` } = files.get(id)!;
    return { id, name, size: content.length, is_external: external, url_private_download: address };
  };

  function addPost({ channel = '', thread_ts: thread }: Arguments, shown: Partial<Posted>, more: object): string {
    const id = newTs();
    const { text = '' } = shown;
    service.posted.push({ id, chat: channel, thread, text, buttons: [], versions: [text], ...shown });
    history.push({ channel, ts: id, thread_ts: thread, user: bot, bot_id: 'B1', text, ...more });
    return id;
  }

  function read(args: Arguments, matches: (message: Stored) => boolean): Response {
    const isRecent = ({ ts }: Stored) => Number(ts) > Number(args.oldest ?? 0) || ts === args.ts;
    const found = history.filter((one) => one.channel === args.channel && matches(one) && isRecent(one));
    const messages = found.map((one) => (args.include_all_metadata === 'true' ? one : { ...one, metadata: undefined }));
    return ok({ messages, has_more: false });
  }

  const methods: Record<string, (args: Arguments) => Response | Promise<Response>> = {
    'auth.test': () => ok({ user_id: bot, user: 'perdure', team_id: 'T1', team: 'Team', bot_id: 'B1' }),
    'apps.connections.open'() {
      const ticket = randomUUID();
      tickets.add(ticket);
      return ok({ url: `wss://${service.host}/link/?ticket=${ticket}` });
    },
    async 'chat.postMessage'(args) {
      // First, so that a fault is not spent on a request that is turned away anyway.
      if (service.isOverRate(args.channel!, 1, 5)) return rateLimited();
      const fault = service.faults.shift();
      if (fault === 'rate limit') return rateLimited();
      if (fault === 'server error') return new Response('Service Unavailable', { status: 503 });
      if (fault === 'content refused') refusedBlocks.add(args.blocks!);
      const shown = renderUnlessRefused(args.blocks!);
      if (typeof shown === 'string') return no(shown);
      const ts = addPost(args, shown, { metadata: JSON.parse(args.metadata ?? 'null') });
      await service.spoil(fault);
      return ok({ channel: args.channel, ts });
    },
    'chat.update'({ channel, ts, blocks, text = '' }) {
      if (service.isOverRate('chat.update', 50 / 60, 50)) return rateLimited();
      const message = service.posted.find(({ id, chat, deleted }) => id === ts && chat === channel && !deleted);
      if (!message) return no('message_not_found');
      const shown = text.length > 4000 ? 'msg_too_long' : renderUnlessRefused(blocks!);
      if (typeof shown === 'string') return no(shown);
      Object.assign(message, shown).versions.push(shown.text);
      return ok({ channel, ts });
    },
    'chat.postEphemeral'({ user, text }) {
      service.whispers.push({ account: user!, text: text! });
      return ok({ message_ts: newTs() });
    },
    'conversations.history': (args) => read(args, (one) => !one.thread_ts),
    'conversations.replies': (args) => read(args, (one) => one.thread_ts === args.ts || one.ts === args.ts),
    'conversations.info': ({ channel }) => ok({ channel: { id: channel, name: 'releases' } }),
    'files.info': ({ file }) => (files.has(file!) ? ok({ file: describeFile(file!) }) : no('file_not_found')),
    'files.getUploadURLExternal'({ filename, length }) {
      if (!Number(length)) return no('invalid_arguments');
      const id = newId('F');
      files.set(id, { name: filename!, content: Buffer.alloc(0) });
      return ok({ file_id: id, upload_url: `${service.url}/upload/${id}` });
    },
    async 'files.completeUploadExternal'(args) {
      const [{ id }] = JSON.parse(args.files!);
      addPost({ ...args, channel: args.channel_id! }, { file: files.get(id) }, { files: [describeFile(id)] });
      await service.spoil(service.faults.shift());
      return ok({ files: [{ id }] });
    },
  };

  const service = await startChatService({
    async answer(request) {
      const [, area, name = ''] = new URL(request.url).pathname.split('/');
      const token = request.headers.get('authorization')?.replace('Bearer ', '');
      if (area === 'files-pri') {
        return token === botToken ? new Response(files.get(name)!.content) : Response.redirect(service.url, 302);
      }
      const form = await request.formData();
      if (area === 'upload') {
        files.get(name)!.content = Buffer.from(await (form.get('body') as File).arrayBuffer());
        return new Response('OK');
      }
      const args = Object.fromEntries(form) as Arguments;
      if (!methods[name]) return no('unknown_method');
      if (token !== (name === 'apps.connections.open' ? appToken : botToken)) return no('invalid_auth');
      if (SCOPES[name] && !SLACK_SCOPES.includes(SCOPES[name])) return no('missing_scope', { needed: SCOPES[name] });
      if (args.channel && !chats.has(args.channel)) return no('channel_not_found');
      const isParsed = args.unfurl_links !== 'false' || args.unfurl_media !== 'false' || args.parse !== 'none';
      if (args.blocks && isParsed) parsed.push(name);
      return methods[name](args);
    },
    admits: ({ searchParams }) => tickets.delete(searchParams.get('ticket') ?? ''),
    greet(socket) {
      socket.send(JSON.stringify({ type: 'hello', num_connections: 1 }));
      socket.on('message', (data: Buffer) => service.acknowledge(JSON.parse(data.toString()).envelope_id));
    },
  });

  function deliver(type: string, payload: object): Promise<void> {
    const id = randomUUID();
    let attempt = 0;
    return service.deliver(id, (socket) => {
      socket.send(JSON.stringify({ envelope_id: id, type, payload, retry_attempt: attempt++ }));
    });
  }

  const newChat = (prefix: string) => [...chats.add(newId(prefix))].at(-1)!;

  const standIn: StandIn = {
    ...service,
    settings: { platform: 'slack', url: service.url, botToken, appToken },
    wrongCredentials: { botToken: 'xoxb-wrong' },
    newPerson: () => ({ account: newId('U'), chat: newChat('D') }),
    newGroup: () => newChat('C'),
    say(from, { text = '', chat = from.chat, thread, mention = chat !== from.chat, file }) {
      const fileId = newId('F');
      if (file) files.set(fileId, file);
      const typed = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
      const message = {
        channel: chat,
        ts: newTs(),
        thread_ts: thread,
        user: from.account,
        text: mention ? `<@${bot}> ${typed}` : typed,
        files: file && [describeFile(fileId)],
      };
      history.push(message);
      const kind = { channel_type: chat === from.chat ? 'im' : 'channel', subtype: file && 'file_share' };
      const events = [{ type: 'message', ...kind }, ...(mention ? [{ type: 'app_mention' }] : [])];
      const callbacks = events.map((event) => {
        return { type: 'event_callback', team_id: 'T1', event_id: newId('Ev'), event: { ...message, ...event } };
      });
      const redeliver = () => Promise.all(callbacks.map((callback) => deliver('events_api', callback)));
      return { id: message.ts, acknowledged: redeliver(), redeliver };
    },
    press: ({ account }, { id, chat, thread, buttons }, label) =>
      deliver('interactive', {
        type: 'block_actions',
        user: { id: account, team_id: 'T1' },
        channel: { id: chat },
        message: { ts: id, thread_ts: thread },
        actions: [{ type: 'button', value: buttons.find((one) => one.label === label)!.value, action_ts: newTs() }],
      }),
  };
  return { ...standIn, files, history, parsed };
}

/** What the blocks show, or Slack's error for them. */
function render(json: string): Pick<Posted, 'text' | 'buttons'> | string {
  const blocks = JSON.parse(json) as KnownBlock[];
  const markdown = blocks.flatMap((block) => (block.type === 'markdown' ? [block.text] : [])).join('\n');
  const buttons = blocks
    .flatMap((block) => (block.type === 'actions' ? block.elements : []))
    .flatMap((one) =>
      one.type === 'button' ? [{ label: one.text.text, value: one.value ?? '', id: one.action_id }] : [],
    );
  if (markdown.length > 12_000) return 'msg_blocks_too_long';
  const badButtons =
    buttons.length > 25 ||
    new Set(buttons.map(({ id }) => id)).size < buttons.length ||
    buttons.some(({ label, value }) => label.length > 75 || value.length > 2000);
  if (!markdown || blocks.length > 50 || countTables(markdown) > 1 || badButtons) return 'invalid_blocks';
  const texts: string[] = [];
  JSON.stringify(
    blocks.filter(({ type }) => type !== 'actions'),
    (key, value: unknown) => (key === 'text' && typeof value === 'string' && texts.push(value), value),
  );
  return { text: texts.join('\n'), buttons };
}
