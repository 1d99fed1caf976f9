import type { Services } from '../platform/services.ts';
import { linkInWorkspace } from '../tenancy/links.ts';
import type { Adapter } from './adapter.ts';
import type { ChannelRow } from './channels.ts';
import type { Words } from './words.ts';

export interface Lease {
  signal: AbortSignal;
  /** Throws once it is over. After a stall that is known before any timer has fired. */
  assertHeld(): void;
}

/** A channel as its holder works with it. */
export interface Session extends Services {
  channel: ChannelRow;
  adapter: Adapter;
  words: Words;
  lease: Lease;
}

export function consoleLink({ config, channel }: Session, path: string): string {
  return linkInWorkspace(config, channel.workspaceId, path);
}
