import { once } from 'node:events';
import { connect, type AddressInfo } from 'node:net';
import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { PROTOCOL_VERSION } from '../../contracts/sandbox-protocol-constants.ts';
import { connectAgent } from '../../core/sandboxes/agent-connection.ts';
import { createAgentServer } from '../../sandbox-agent/server.ts';

async function connectToAgent(pingIntervalMs?: number) {
  const server = createAgentServer({
    'GET /hello': () => ({ protocol: PROTOCOL_VERSION, bootId: 'boot' }),
    'POST /open': () => new PassThrough(),
    'POST /silent': () => new Promise<object>(() => {}),
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const open = async () => connect({ host: '127.0.0.1', port: (server.address() as AddressInfo).port, noDelay: true });
  const connection = await connectAgent({ open, stop: async () => {} }, 'sbx_test', pingIntervalMs);
  onTestFinished(() => {
    connection.close();
    server.close();
  });
  return connection;
}

test('a sandbox stays connected while thousands of streams are cut', async () => {
  const connection = await connectToAgent();
  for (let cut = 0; cut < 2000; cut++) (await connection.join('/open'))?.destroy();
  expect(await connection.join('/open')).toBeDefined();
});

test('a stream that the sandbox never gives is not awaited for ever', async () => {
  const connection = await connectToAgent(50);
  expect(await connection.join('/silent')).toBeUndefined();
  expect(connection.closed).toBe(false);
});
