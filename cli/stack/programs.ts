import { loadConfig } from '../../core/platform/config.ts';
import { messageOf } from '../../core/platform/errors.ts';
import type { SandboxBackend } from '../../core/sandboxes/backends/backend.ts';
import { chooseBackend } from '../../core/sandboxes/backends/index.ts';
import { fetchSet, surveySets } from '../../core/sandboxes/on-need/fetch.ts';
import { findSet, listSets } from '../../core/sandboxes/on-need/sets.ts';
import { formatRows, print, printJson, report } from '../output.ts';

export async function showSets(json: boolean): Promise<void> {
  const sets = await surveySets(await localBackend());
  if (json) return printJson(sets);
  print(
    formatRows(sets, {
      SET: ({ name }) => name,
      STATE: ({ fetched }) => (fetched ? 'fetched' : 'not fetched'),
      HOLDS: ({ about }) => about,
    }),
  );
}

export async function fetchAhead(names: string[]): Promise<void> {
  const sets = names.length > 0 ? names.map(findSet) : listSets();
  const backend = await localBackend();
  const outcomes = await Promise.allSettled(sets.map((set) => fetchSet(backend, set, report)));
  const failures = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [messageOf(outcome.reason)] : []));
  if (failures.length > 0) throw new Error(failures.join('\n'));
  report(`This host has ${sets.map(({ name }) => name).join(', ')}.`);
}

async function localBackend(): Promise<SandboxBackend> {
  const backend = await chooseBackend(loadConfig());
  await backend.prepare(report);
  return backend;
}
