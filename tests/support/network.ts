import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type Server } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { onTestFinished } from 'vitest';
import { NetworkRules, type NetworkRulesInput } from '../../contracts/network.ts';
import { systemNetwork, trusting, type Network } from '../../core/egress/network.ts';
import type { Database } from '../../core/platform/database.ts';
import { changeSetting } from '../../core/settings/save.ts';
import type { Actor } from '../../core/tenancy/actor.ts';

export interface TestServer {
  port: number;
  server: Server;
  requests: IncomingMessage[];
}

/** Listens on 127.0.0.1 until the test ends. */
export async function serve(handle: RequestListener, tls?: { key: string; cert: string }): Promise<TestServer> {
  const server: Server = tls ? createSecureServer(tls, handle) : createServer(handle);
  const [requests, sockets] = [[] as IncomingMessage[], [] as Socket[]];
  server.prependListener('request', (request) => requests.push(request));
  server.on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { port: (server.address() as AddressInfo).port, server, requests };
}

export type PretendNetwork = ReturnType<typeof pretendNetwork>;

/** An internet of the test's own servers. No name goes to DNS, and an address with no server refuses unasked. */
export function pretendNetwork(authorities: string[] = []) {
  const names = new Map<string, string[]>();
  const ports = new Map<string, number>();
  const [lookups, dials] = [[] as string[], [] as string[]];
  const fail = (code: string) => Promise.reject(Object.assign(new Error(code), { code }));
  const network: Network = {
    resolve(host) {
      lookups.push(host);
      return names.has(host) ? Promise.resolve(names.get(host)!) : fail('ENOTFOUND');
    },
    dial(addresses, port) {
      dials.push(...addresses.map((address) => `${address}:${port}`));
      const local = addresses.map((address) => ports.get(`${address}:${port}`)).find(Boolean);
      return local ? systemNetwork.dial(['127.0.0.1'], local) : fail('ECONNREFUSED');
    },
    trust: trusting(() => authorities),
  };
  return {
    ...network,
    names,
    lookups,
    dials,
    /** Makes `server` answer for `host:port`, at an address that counts as public unless another is given. */
    place(host: string, port: number, server: { port: number }, address = `11.0.0.${names.size + 1}`) {
      if (!names.has(host)) names.set(host, [address]);
      ports.set(`${names.get(host)![0]}:${port}`, server.port);
    },
  };
}

export function setNetwork(db: Database, admin: Actor, rules: NetworkRulesInput) {
  return changeSetting(db, admin, 'network', NetworkRules.parse(rules));
}
