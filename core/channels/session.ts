import { publicUrl } from '../platform/addresses.ts';
import type { Services } from '../platform/services.ts';
import type { Adapter } from './adapter.ts';
import type { ChannelRow } from './channels.ts';
import type { Lease } from './leases.ts';
import type { Words } from './words.ts';

/** A channel as its holder works with it. */
export interface Session extends Services {
  channel: ChannelRow;
  adapter: Adapter;
  words: Words;
  lease: Lease;
}

export function consoleLink({ config, channel }: Session, path: string): string {
  return `${publicUrl(config)}${path}?workspace=${channel.workspaceId}`;
}
