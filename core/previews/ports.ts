import type { Http2Stream } from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';
import { ListeningPorts } from '../../contracts/previews.ts';
import { Refusal } from '../platform/errors.ts';
import type { AgentConnection } from '../sandboxes/agent-connection.ts';

// The worker's half of previews.

/** For a server that the step before has started in the background. */
const START_UP_MS = 10_000;
const POLL_MS = 100;
const LIST_MS = 60_000;

export async function connectPort(connection: AgentConnection, port: number): Promise<Http2Stream> {
  const stream = await connection.join('/ports/connect', { port: String(port) });
  if (!stream) throw nothingListening(port, await listPorts(connection));
  return stream;
}

export async function untilListening(connection: AgentConnection, port: number, signal: AbortSignal): Promise<void> {
  for (const deadline = performance.now() + START_UP_MS; ; await sleep(POLL_MS, undefined, { signal })) {
    const ports = await listPorts(connection);
    if (ports.includes(port)) return;
    if (performance.now() > deadline) throw nothingListening(port, ports);
  }
}

async function listPorts(connection: AgentConnection): Promise<number[]> {
  const signal = AbortSignal.timeout(LIST_MS);
  try {
    return (await connection.json({ method: 'GET', path: '/ports', signal }, ListeningPorts)).ports;
  } catch (error) {
    throw signal.aborted
      ? new Refusal('damaged', 'The sandbox does not say which ports are in use. Recycle it.')
      : error;
  }
}

function nothingListening(port: number, ports: number[]): Refusal {
  if (ports.includes(port)) {
    return new Refusal(
      'conflict',
      `The server on port ${port} takes no connection at localhost. Make it listen there.`,
    );
  }
  const others = ports.length > 0 ? ` Something listens on ${ports.slice(0, 10).join(', ')}.` : '';
  const problem = `Nothing is listening on port ${port} in the sandbox: its server has ended, or has not started yet.`;
  return new Refusal('conflict', problem + others);
}
