import { z } from 'zod';
import type { Incoming, ChatPost } from '../adapter.ts';

export const SlackMessage = z.object({
  ts: z.string(),
  thread_ts: z.string().optional(),
  user: z.string().optional(),
  bot_id: z.string().optional(),
  subtype: z.string().optional(),
  text: z.string().default(''),
  files: z.array(z.object({ id: z.string(), name: z.string().nullish(), size: z.number().optional() })).default([]),
  // Other apps put what they like here.
  metadata: z
    .object({ event_payload: z.object({ key: z.string() }) })
    .optional()
    .catch(undefined),
});
export type SlackMessage = z.infer<typeof SlackMessage>;

const MessageEvent = z.object({
  event: SlackMessage.extend({
    type: z.enum(['message', 'app_mention']),
    channel: z.string(),
    channel_type: z.string().optional(),
  }),
});

const BlockActions = z.object({
  type: z.literal('block_actions'),
  user: z.object({ id: z.string() }),
  channel: z.object({ id: z.string() }),
  message: z.object({ thread_ts: z.string().optional() }).optional(),
  actions: z.tuple([z.object({ value: z.string(), action_ts: z.string() })]),
});

/** Any other is an edit, a deletion or a notice. */
const WRITTEN = new Set([undefined, 'file_share', 'thread_broadcast']);

/** A mention comes as `app_mention` and, if the app subscribes to both, as `message` too. They share their `ts`. */
export function readPayload(payload: unknown, botUser: string): Incoming | undefined {
  const pressed = BlockActions.safeParse(payload).data;
  if (pressed) {
    const [{ value, action_ts: time }] = pressed.actions;
    const place = { chat: pressed.channel.id, thread: pressed.message?.thread_ts };
    return { kind: 'press', id: `${pressed.user.id} ${time}`, account: pressed.user.id, place, value };
  }
  const event = MessageEvent.safeParse(payload).data?.event;
  if (!event?.user || event.bot_id || event.user === botUser || !WRITTEN.has(event.subtype)) return undefined;
  const { ts, thread_ts: parent, channel: chat } = event;
  const direct = event.channel_type === 'im' || chat.startsWith('D');
  if (!direct && !mentionOf(botUser).test(event.text)) return undefined;
  const place = { chat, thread: direct ? parent : (parent ?? ts) };
  return { kind: 'message', id: ts, place, direct, parent, ...toRemark(event, botUser) };
}

export function toRemark({ user, bot_id: bot, text, files }: SlackMessage, botUser: string): ChatPost {
  return {
    account: user ?? bot ?? '',
    text: toMarkdown(text.replaceAll(mentionOf(botUser), '')).trim(),
    files: files.map(({ id, name }) => ({ name: name || id, ref: id })),
  };
}

const mentionOf = (user: string): RegExp => new RegExp(`<@${user}(\\|[^<>]*)?> ?`, 'g');

/** Slack puts links and mentions in angle brackets, and escapes those that were typed. */
function toMarkdown(text: string): string {
  const unwrapped = text.replaceAll(
    /<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>/g,
    (_all, sign: string, target: string, label?: string) => {
      if (sign) return (sign === '#' ? '#' : '@') + (label || target).replace(/^@/, '');
      if (!label) return target;
      // Slack links whatever looks like an address, such as `setup.py`.
      return target.replace(/^(https?:\/\/|mailto:|tel:)/, '') === label || target === label
        ? label
        : `[${label}](${target})`;
    },
  );
  return unwrapped.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
}
