import type { ChangeChannelLink, Channel, LinkCode, SetChannelInput } from '../contracts/channels.ts';
import { route, type Http } from './http.ts';

export interface Channels {
  list(): Promise<Channel[]>;
  /** Returns before it is connected: watch its `status`. */
  set(name: string, settings: SetChannelInput): Promise<Channel>;
  remove(name: string): Promise<void>;
  /** Takes the place of your earlier code. */
  createLinkCode(name: string): Promise<LinkCode>;
  changeLink(name: string, changes: ChangeChannelLink): Promise<Channel>;
  unlink(name: string, memberId: string): Promise<void>;
}

export function channels(http: Http): Channels {
  return {
    list: () => http.json('GET', '/channels'),
    set: (name, json) => http.json('PUT', route`/channels/${name}`, { json }),
    remove: (name) => http.json('DELETE', route`/channels/${name}`),
    createLinkCode: (name) => http.json('POST', route`/channels/${name}/link-code`, { repeatable: true }),
    changeLink: (name, json) => http.json('PATCH', route`/channels/${name}/link`, { json }),
    unlink: (name, memberId) => http.json('DELETE', route`/channels/${name}/links/${memberId}`),
  };
}
