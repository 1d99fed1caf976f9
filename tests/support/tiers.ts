import { globSync } from 'node:fs';
import { matchesGlob } from 'node:path';
import { packageRoot } from '../../launcher/paths.js';
import { readImports } from '../architecture/import-graph.ts';

export type Tier = 'quick' | 'product' | 'long';

/** What takes minutes, or is about the installation itself: starting, crashing, upgrading and restoring it. */
const LONG = [
  'access/walk',
  'agent/{restarts,resume}',
  'automations/{crashes,workspaces}',
  'chaos/*',
  'computer/deployed',
  'connectors/conformance',
  'eval/{checks,command,runs}',
  'files/{hosts,lifecycle}',
  'limits/{neighbours,requests}',
  'operations/*',
  'programs/installing',
  'runs/{crashes,long-run,outages,overlap}',
  'sandbox/{docker,runs-on-docker}',
  'snapshots/seaweedfs',
  'stack/{commands,full-disk,supervisor,temporal-access}',
  'teams/behind-proxy',
  'upgrades/{stored-data,waiting-runs}',
];

/** A file that reaches one of these needs more than a database, and so is not quick. */
const SLOW_SUPPORT = /^tests\/(support\/(installation|sandbox|chromium)|models\/tiny-gguf)\.ts$/;
/** Nor are these, which work through megabytes of text. */
const SLOW_UNITS = ['limits/{odd-text,parsers,watchdog}', 'web/fetch'];
const ONE_REAL_RUN = 'tests/runs/first-run.test.ts';

/** The test files of those tiers. */
export function filesOf(tiers: Tier[]): string[] {
  const slow = reaching(SLOW_SUPPORT);
  const tierOf = (file: string): Tier => {
    const isAmong = (names: string[]) => names.some((name) => matchesGlob(file, `tests/${name}.test.ts`));
    if (isAmong(LONG)) return 'long';
    return (slow.has(file) || isAmong(SLOW_UNITS)) && file !== ONE_REAL_RUN ? 'product' : 'quick';
  };
  return globSync('tests/**/*.test.ts', { cwd: packageRoot }).filter((file) => tiers.includes(tierOf(file)));
}

/** Every file of tests/ that loads such a module, itself or through others. */
function reaching(module: RegExp): Set<string> {
  const imports = readImports(['tests']).filter(({ typesOnly }) => !typesOnly);
  const found = new Set(imports.filter(({ to }) => module.test(to)).map(({ from }) => from));
  // A set's iterator also visits what is added meanwhile.
  for (const file of found) for (const { from, to } of imports) if (to === file) found.add(from);
  return found;
}
