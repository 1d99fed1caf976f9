import type { ChannelLanguage, ChannelPlatform } from '../../contracts/channels.ts';
import type { Adapter, AdapterSettings } from './adapter.ts';

interface Platform {
  url: string;
  language: ChannelLanguage;
  credentials: string[];
  /** Imports the adapter only now: an SDK takes tens of megabytes. */
  open(settings: AdapterSettings): Promise<Adapter>;
}

const feishu: Platform = {
  url: 'https://open.feishu.cn',
  language: 'zh',
  credentials: ['appId', 'appSecret'],
  open: async (settings) => (await import('./feishu/adapter.ts')).openFeishu(settings),
};

export const PLATFORMS: Record<ChannelPlatform, Platform> = {
  slack: {
    url: 'https://slack.com',
    language: 'en',
    credentials: ['botToken', 'appToken'],
    open: async (settings) => (await import('./slack/adapter.ts')).openSlack(settings),
  },
  feishu,
  lark: { ...feishu, url: 'https://open.larksuite.com', language: 'en' },
};
