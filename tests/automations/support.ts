import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { expect } from 'vitest';
import type { Client, Firing, FiringStatus } from '../../client/index.ts';

export { sendEvent } from '../support/signed-events.ts';

export const PATIENT = { timeout: 90_000, interval: 100 };
export const NEVER = { at: '2099-01-01T00:00' };

/** Oldest first. */
export async function historyOf(client: Client, { id }: { id: string }): Promise<Firing[]> {
  const automations = id.startsWith('sch') ? client.schedules : client.triggers;
  const firings: Firing[] = [];
  for (let cursor: string | null | undefined; cursor !== null;) {
    const page = await automations.history(id, { cursor, limit: 200 });
    firings.push(...page.items);
    cursor = page.nextCursor;
  }
  return firings.reverse();
}

export async function untilStatuses(client: Client, automation: { id: string }, statuses: FiringStatus[]) {
  await expect
    .poll(async () => (await historyOf(client, automation)).map(({ status }) => status), PATIENT)
    .toEqual(statuses);
  return historyOf(client, automation);
}

export interface Received {
  headers: IncomingHttpHeaders;
  body: string;
}

export const verify = (secret: string, { body, headers }: Received) =>
  new Webhook(secret).verify(body, headers as Record<string, string>) as {
    type: string;
    data: Record<string, unknown>;
  };

/** It answers with each of `statuses` in turn, and then with 200. A status of 0 gets no answer. */
export async function startReceiver(...statuses: number[]) {
  const received: Received[] = [];
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      received.push({ headers: request.headers, body });
      const status = statuses.shift() ?? 200;
      if (status)
        response.writeHead(status, { location: '/moved', ...(status === 429 && { 'retry-after': '7200' }) }).end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url: `http://${host}/in?token=part-of-the-address`,
    received,
    admit: (client: Client) => client.network.set('workspace', { default: 'deny', allow: [host] }),
    [Symbol.dispose]() {
      server.close();
      server.closeAllConnections();
    },
  };
}
