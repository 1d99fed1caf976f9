import { messageOf, Refusal } from '../../platform/errors.ts';
import { truncate } from '../../platform/text.ts';
import type { Report, SandboxBackend } from '../backends/backend.ts';
import { listSets, type ProgramSet } from './sets.ts';

const REASON_LENGTH = 1500;
/** So that a script which tries in a loop does not keep the host downloading. */
const REST_AFTER_FAILURE_MS = 10_000;

interface Fetch {
  done: Promise<void>;
  listeners: Set<Report>;
}

const underWay = new WeakMap<SandboxBackend, Map<string, Fetch>>();

/** Makes a set appear in every sandbox of the back end. Those who ask at once share one fetch, and its progress. */
export async function fetchSet(backend: SandboxBackend, set: ProgramSet, report: Report): Promise<void> {
  const fetches = underWay.get(backend) ?? new Map<string, Fetch>();
  underWay.set(backend, fetches);
  const forget = (): boolean => fetches.delete(set.version);
  const joined = fetches.get(set.version);
  const { done, listeners } = joined ?? begin(backend, set);
  if (!joined) {
    fetches.set(set.version, { done, listeners });
    done.then(forget, () => setTimeout(forget, REST_AFTER_FAILURE_MS).unref());
  }
  listeners.add(report);
  await done.finally(() => listeners.delete(report));
}

export function surveySets(backend: SandboxBackend): Promise<{ name: string; about: string; fetched: boolean }[]> {
  return Promise.all(
    listSets().map(async (set) => ({ name: set.name, about: set.about, fetched: await backend.hasSet(set) })),
  );
}

function begin(backend: SandboxBackend, set: ProgramSet): Fetch {
  const listeners = new Set<Report>();
  const tell = (text: string): void => listeners.forEach((listener) => listener(text));

  async function install(): Promise<void> {
    if (await backend.hasSet(set)) return;
    const start = Date.now();
    const seconds = (): number => Math.round((Date.now() - start) / 1000);
    tell(`Fetching ${set.about} (once for this host)`);
    await backend.addSet(set, (step) => tell(`Fetching the ${set.name} programs, ${seconds()} s: ${step}`));
    tell(`The ${set.name} programs are ready (${seconds()} s)`);
  }

  const done = install().catch((cause: unknown) => {
    // An installer may print a mirror's address with its password, and this is shown to members.
    const reason = truncate(messageOf(cause), REASON_LENGTH).replaceAll(/:\/\/[^/@\s]{1,500}@/g, '://');
    throw new Refusal('invalid', `The ${set.name} programs could not be fetched. ${reason}`, { cause });
  });
  return { done, listeners };
}
