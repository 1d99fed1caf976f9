import { isIPv6 } from 'node:net';
import { NetworkRules } from '../../contracts/network.ts';
import { openTunnel, startTls } from '../egress/connect.ts';
import { destinationOf } from '../egress/destination.ts';
import { admit } from '../egress/guard.ts';
import { systemNetwork } from '../egress/network.ts';
import { getNetworkPolicy } from '../egress/rules.ts';
import type { Services } from '../platform/services.ts';
import type { AdapterSettings } from './adapter.ts';
import type { ChannelRow } from './channels.ts';

const ANY_PUBLIC_HOST = { organization: null, workspace: NetworkRules.parse({}) };

/**
 * A platform's own hosts need no network rule, which would open them to sandboxes too. An address that an admin gave
 * is judged by the rules, and so is every address that its server names.
 */
export function dialFor(services: Pick<Services, 'db' | 'config'>, channel: ChannelRow): AdapterSettings['dial'] {
  return async (host, port, secure) => {
    const destination = destinationOf(new URL(`http://${isIPv6(host) ? `[${host}]` : host}:${port}`));
    const policy = channel.url ? await getNetworkPolicy(services.db, channel) : ANY_PUBLIC_HOST;
    const socket = await openTunnel(systemNetwork, await admit(services, { policy, destination, traffic: 'tunnel' }));
    return secure ? startTls(systemNetwork, socket, destination.host) : socket;
  };
}
