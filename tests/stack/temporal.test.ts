import { once } from 'node:events';
import { constants, createServer, type ServerHttp2Stream } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { loadConfig } from '../../core/platform/config.ts';
import { isOutage } from '../../core/platform/errors.ts';
import { openTemporal } from '../../core/platform/temporal.ts';

type Answer = (stream: ServerHttp2Stream) => void;

function withStatus(code: number): Answer {
  const headers = { ':status': 200, 'content-type': 'application/grpc', 'grpc-status': code };
  return (stream) => stream.respond(headers, { endStream: true });
}

async function failureOfCall(answer: Answer) {
  const server = createServer().listen(0, '127.0.0.1');
  server.on('stream', (stream) => answer(stream.on('error', () => {}).resume()));
  await once(server, 'listening');
  const temporal = openTemporal(
    loadConfig({ TEMPORAL_ADDRESS: `127.0.0.1:${(server.address() as AddressInfo).port}` }),
  );
  onTestFinished(() => temporal.connection.close().finally(() => server.close()));
  const describe = () => temporal.schedule.getHandle('daily').describe();
  return temporal.withDeadline(Date.now() + 1500, describe).catch((error: unknown) => error);
}

test.for<[string, Answer]>([
  ['never answers', () => {}],
  ['refuses the call', (stream) => stream.close(constants.NGHTTP2_REFUSED_STREAM)],
  ['is over its rate limit', withStatus(8)],
  ['is unavailable', withStatus(14)],
])('a Temporal that %s is an outage', async ([, answer]) => {
  expect(await failureOfCall(answer)).toSatisfy(isOutage);
});

test.for<[string, Answer]>([
  ['INVALID_ARGUMENT', withStatus(3)],
  ['PERMISSION_DENIED', withStatus(7)],
])('%s from Temporal is no outage, as waiting would not mend it', async ([, answer]) => {
  const error = await failureOfCall(answer);
  expect(error).toBeInstanceOf(Error);
  expect(isOutage(error)).toBe(false);
});
