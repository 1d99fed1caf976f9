import { z } from 'zod';
import { attempt } from '../../../contracts/attempt.ts';
import type { ChatMessage, Press, ChatPost, RemoteFile } from '../adapter.ts';

const OpenId = z.object({ open_id: z.string() });
/** An event gives the id as an object, and the API as a string. */
const Mention = z.object({
  key: z.string(),
  name: z.string().default(''),
  id: z.union([z.string(), OpenId.partial()]),
});

const MessageEvent = z.object({
  sender: z.object({ sender_id: OpenId, sender_type: z.literal('user') }),
  message: z.object({
    message_id: z.string(),
    root_id: z.string().optional(),
    parent_id: z.string().optional(),
    thread_id: z.string().optional(),
    chat_id: z.string(),
    chat_type: z.string(),
    message_type: z.string(),
    content: z.string(),
    mentions: z.array(Mention).nullish(),
  }),
});

const CardAction = z.object({
  event_id: z.string(),
  operator: OpenId,
  action: z.object({ value: z.object({ action: z.string() }) }),
  context: z.object({ open_chat_id: z.string() }),
});

const Piece = z.object({
  tag: z.string().optional(),
  text: z.string().optional(),
  href: z.string().optional(),
  language: z.string().optional(),
  user_id: z.string().optional(),
  image_key: z.string().optional(),
  file_key: z.string().optional(),
  file_name: z.string().optional(),
});
type Piece = z.infer<typeof Piece>;

const Content = Piece.extend({ title: z.string().nullish(), content: z.array(z.array(Piece)).optional() });

interface Written {
  id: string;
  type: string;
  content: string;
  mentions?: z.infer<typeof Mention>[] | null;
}

const idOf = ({ id }: z.infer<typeof Mention>): string | undefined => (typeof id === 'string' ? id : id.open_id);

/** Known by its `message_id`: a redelivery may come under another `event_id`. */
export function readMessage(data: unknown, botId: string): ChatMessage | undefined {
  const event = MessageEvent.safeParse(data).data;
  if (!event) return undefined;
  const { message_id: id, chat_id: chat, root_id: root, message_type: type, content, mentions } = event.message;
  const direct = event.message.chat_type === 'p2p';
  if (!direct && !mentions?.some((mention) => idOf(mention) === botId)) return undefined;
  const place = { chat, thread: direct ? event.message.thread_id && root : root || id };
  const said = readContent({ id, type, content, mentions }, botId);
  const account = event.sender.sender_id.open_id;
  return { kind: 'message', id, place, direct, parent: event.message.parent_id || undefined, account, ...said };
}

export function readPress(data: unknown): Press | undefined {
  const event = CardAction.safeParse(data).data;
  if (!event) return undefined;
  const { event_id: id, operator, action, context } = event;
  return {
    kind: 'press',
    id,
    account: operator.open_id,
    place: { chat: context.open_chat_id },
    value: action.value.action,
  };
}

export function readContent({ id, type, content, mentions }: Written, botId: string): Omit<ChatPost, 'account'> {
  const files: RemoteFile[] = [];
  const addFile = (kind: string, key: string, name: string): string => {
    files.push({ name, ref: JSON.stringify([id, key, kind]) });
    return '';
  };
  const spell = ({ tag = type, text = '', ...piece }: Piece): string => {
    if (tag === 'sticker') return '';
    if (piece.file_key)
      return addFile('file', piece.file_key, piece.file_name ?? (tag === 'audio' ? 'audio.opus' : 'video.mp4'));
    if (piece.image_key) return addFile('image', piece.image_key, `image-${files.length + 1}.png`);
    if (tag === 'a') return `[${text}](${piece.href})`;
    if (tag === 'code_block') return `\`\`\`${piece.language?.toLowerCase() ?? ''}\n${text.trimEnd()}\n\`\`\``;
    return tag === 'at' ? (piece.user_id ?? '') : text;
  };

  const body = attempt(() => Content.parse(JSON.parse(content))) ?? {};
  const lines = body.content
    ? [body.title ?? '', ...body.content.map((line) => line.map(spell).join(''))]
    : [spell(body)];
  const text = lines.join('\n').replaceAll(/@_user_\d+ ?/g, (found) => {
    const mention = mentions?.find(({ key }) => key === found.trim());
    if (!mention) return found;
    return idOf(mention) === botId ? '' : found.replace(mention.key, () => `@${mention.name}`);
  });
  return { text: text.trim(), files };
}

/** Some kinds, such as a forwarded history, have a plain sentence here. */
