import { z } from 'zod';
import { Id, refuseRepeatedNames, Timestamp, withSeen } from './common.ts';

/** As a destination's `chat`: the member's own direct chat with the bot. */
export const OWN_CHAT = 'me';

export const ChannelPlatform = z.enum(['slack', 'feishu', 'lark']);
export type ChannelPlatform = z.infer<typeof ChannelPlatform>;

export const ChannelLanguage = z.enum(['en', 'zh'], 'The language must be en or zh.');
export type ChannelLanguage = z.infer<typeof ChannelLanguage>;

export const ChannelName = z
  .string('The name must be text.')
  .regex(/^[a-z][a-z0-9-]{0,39}$/, 'A channel is named with up to 40 lower-case letters, digits and -.');

export const ChannelParams = z.object({ name: ChannelName });
export const ChannelLinkParams = ChannelParams.extend({ memberId: Id });

const credential = (pattern: RegExp, problem: string) =>
  z.string(problem).trim().max(500, problem).regex(pattern, problem).optional();

const common = {
  url: z
    .url({ protocol: /^https?$/, error: 'The address must start with https:// or http://.' })
    .max(500)
    .refine((url) => !/[@?#]/.test(url), 'The address is stored as plain text, so it can hold no password or query.')
    .optional()
    .describe("Instead of the platform's public API. It falls under the network rules."),
  language: ChannelLanguage.optional().describe("Of the bot's own words. By default `zh` for Feishu, else `en`."),
  enabled: z.boolean('It must be true or false.').default(true),
};

const Slack = z.strictObject({
  platform: z.literal('slack'),
  botToken: credential(/^xoxb-[\w-]+$/, 'The bot token starts with xoxb-. It is under OAuth & Permissions.'),
  appToken: credential(/^xapp-[\w-]+$/, 'The app-level token starts with xapp-. It is under Basic Information.'),
  ...common,
});

const Feishu = z.strictObject({
  platform: z.enum(['feishu', 'lark']),
  appId: credential(/^cli_[0-9a-fA-F]{16}$/, 'The App ID is cli_ and 16 more characters. It is under Credentials.'),
  appSecret: credential(/^[!-~]+$/, 'The App Secret is one word. It is under Credentials.'),
  ...common,
});

const UNKNOWN_PLATFORM = 'The platform must be slack, feishu or lark.';

export const SetChannel = z
  .discriminatedUnion('platform', [withSeen(Slack), withSeen(Feishu)], UNKNOWN_PLATFORM)
  .describe('Credentials that are left out stay, unless the platform or the address changes.');
export type SetChannel = z.infer<typeof SetChannel>;
export type SetChannelInput = z.input<typeof SetChannel>;

const named = { name: ChannelName };

export const ChannelList = z
  .array(
    z.discriminatedUnion('platform', [Slack.extend(named), Feishu.extend(named)], UNKNOWN_PLATFORM),
    'It must be a list of channels.',
  )
  .superRefine(refuseRepeatedNames);
export type ChannelList = z.infer<typeof ChannelList>;

export const ChannelLink = z
  .object({
    memberId: Id,
    memberName: z.string(),
    account: z.string().describe('Their user id on the platform.'),
    approvals: z.boolean().describe('They are told there when an approval waits for them.'),
    createdAt: Timestamp,
  })
  .meta({ id: 'ChannelLink' });
export type ChannelLink = z.infer<typeof ChannelLink>;

export const ChangeChannelLink = z.strictObject({ approvals: z.boolean() });
export type ChangeChannelLink = z.infer<typeof ChangeChannelLink>;

export const ChannelStatus = z.enum(['connecting', 'connected', 'failed', 'disabled']);
export type ChannelStatus = z.infer<typeof ChannelStatus>;

export const Channel = z
  .object({
    id: Id,
    name: z.string(),
    platform: ChannelPlatform,
    url: z.string().nullable(),
    language: ChannelLanguage,
    enabled: z.boolean(),
    status: ChannelStatus,
    problem: z.string().nullable().describe('Why it failed. It is tried again by itself.'),
    botName: z.string().nullable(),
    links: z.array(ChannelLink).describe("Your own. Admins see everyone's."),
    chats: z
      .array(z.object({ id: z.string(), name: z.string() }))
      .describe('The group chats in which you have addressed the bot. Your automations can post there.'),
  })
  .meta({ id: 'Channel' });
export type Channel = z.infer<typeof Channel>;

export const LinkCode = z.object({
  message: z.string().describe('Send this to the bot in a direct message. It works once.'),
  expiresAt: Timestamp,
});
export type LinkCode = z.infer<typeof LinkCode>;
