import type { Channel } from './channels.ts';
// Free of zod, so that the console can import it.

/** What Slack's "Create an app from a manifest" takes. */
export function slackManifest(name: string): object {
  return {
    display_information: { name: name.slice(0, 35) },
    features: {
      bot_user: {
        display_name:
          name
            .toLowerCase()
            .replaceAll(/[^a-z0-9._-]+/g, '-')
            .replaceAll(/^-|-$/g, '') || 'perdure',
      },
      app_home: { messages_tab_enabled: true, messages_tab_read_only_enabled: false },
    },
    oauth_config: { scopes: { bot: SLACK_SCOPES } },
    settings: {
      socket_mode_enabled: true,
      token_rotation_enabled: false,
      interactivity: { is_enabled: true },
      event_subscriptions: { bot_events: ['app_mention', 'message.im'] },
    },
  };
}

export const SLACK_SCOPES = [
  'app_mentions:read',
  'chat:write',
  'files:read',
  'files:write',
  'im:history',
  'channels:history',
  'groups:history',
  'mpim:history',
  'channels:read',
  'groups:read',
];

/** What Feishu's and Lark's "Batch import scopes" takes. */
export const FEISHU_SCOPES = {
  scopes: {
    tenant: [
      'im:message',
      'im:message:send_as_bot',
      'im:message.p2p_msg:readonly',
      'im:message.group_at_msg:readonly',
      'im:message.group_msg',
      'im:resource',
      'im:chat:readonly',
    ],
    user: [],
  },
};

type Editable = Pick<Channel, 'platform' | 'language' | 'enabled'>;

/** A channel's settings as they are written, and so as a write names them in `seen`. */
export function editablePart(channel: Editable & { url: string | null }): Editable & { url?: string } {
  const { platform, url, language, enabled } = channel;
  return { platform, url: url ?? undefined, language, enabled };
}
