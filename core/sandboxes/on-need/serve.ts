import { Done, Need, type NeedNews } from '../../../contracts/sandbox-protocol.ts';
import { messageOf } from '../../platform/errors.ts';
import type { AgentConnection } from '../agent-connection.ts';
import { readLines } from '../agent-replies.ts';
import type { SandboxBackend } from '../backends/backend.ts';
import { fetchSet } from './fetch.ts';
import { findSet, listSets } from './sets.ts';

/** Room for thousands of requests. A sandbox that sends more is no longer heard until it is next connected. */
const REQUEST_BYTES = 2 ** 18;
const WAY_OUT = "Try again later, or ask whoever runs Perdure to run `perdure programs fetch` on the worker's host.";

/** Fetches the sets that a sandbox asks for, while the connection lasts. It can name only those that are declared. */
export async function servePrograms(backend: SandboxBackend, connection: AgentConnection): Promise<void> {
  const tell = (json: NeedNews): void =>
    void connection.json({ method: 'POST', path: '/needs/news', json }, Done).catch(() => {});
  const serving = new Set<string>();

  async function serve({ name }: Need): Promise<void> {
    if (serving.has(name)) return;
    serving.add(name);
    const failure = await Promise.try(() =>
      fetchSet(backend, findSet(name), (progress) => {
        connection.fetching.report(progress);
        tell({ name, progress });
      }),
    ).then(
      () => null,
      (error: unknown) =>
        listSets().some((set) => set.name === name) ? `${messageOf(error)}\n${WAY_OUT}` : messageOf(error),
    );
    serving.delete(name);
    tell({ name, failure });
  }

  // An agent from before an upgrade has no such route, and asks for nothing.
  const needs = await connection.request({ method: 'POST', path: '/needs' }).catch(() => undefined);
  if (!needs) return;
  void (async () => {
    for await (const need of readLines(needs, Need, REQUEST_BYTES)) void connection.fetching.during(serve(need));
  })().catch(() => {});
}
