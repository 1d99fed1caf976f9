import { globSync, readFileSync } from 'node:fs';
import { join, matchesGlob } from 'node:path';
import { packageRoot } from '../../launcher/paths.js';
import { readImports } from '../architecture/import-graph.ts';

export type Tier = 'quick' | 'product' | 'long';

/** A file that starts an installation of its own is long. */
const OWN_INSTALLATION = /\b(createInstallation|startInstallation|startStack)\(|\btestWith\w+\(\{\s*(own|env)/;
/** So is one that needs LibreOffice or another of the large programs. */
const LARGE_PROGRAMS = 'tests/support/programs.ts';
/** So are these, which pack the product, need Docker or another server, or score every task. */
const LONG = ['api/from-code', 'eval/{checks,command}', 'operations/compose', 'sandbox/docker', 'snapshots/seaweedfs'];

/** A file that loads one of these needs more than a database, and so is not quick. */
const SLOW_SUPPORT = ['support/installation', 'support/sandbox', 'support/chromium', 'models/tiny-gguf'];
/** Nor are these, which work through megabytes of text. */
const SLOW_UNITS = ['limits/{odd-text,parsers,watchdog}', 'web/fetch'];
const ONE_REAL_RUN = 'tests/runs/first-run.test.ts';

/** The test files of those tiers. */
export function filesOf(tiers: Tier[]): string[] {
  const files = globSync('tests/**/*.ts', { cwd: packageRoot });
  const startsOwn = (file: string) =>
    !file.startsWith('tests/support/') && OWN_INSTALLATION.test(readFileSync(join(packageRoot, file), 'utf8'));
  const long = withImporters([...files.filter(startsOwn), LARGE_PROGRAMS]);
  const slow = withImporters(SLOW_SUPPORT.map((name) => `tests/${name}.ts`));

  function tierOf(file: string): Tier {
    const isAmong = (names: string[]) => names.some((name) => matchesGlob(file, `tests/${name}.test.ts`));
    if (long.has(file) || isAmong(LONG)) return 'long';
    return (slow.has(file) || isAmong(SLOW_UNITS)) && file !== ONE_REAL_RUN ? 'product' : 'quick';
  }
  return files.filter((file) => file.endsWith('.test.ts') && tiers.includes(tierOf(file)));
}

/** Those modules, and every file of tests/ that loads one, itself or through others. */
function withImporters(modules: string[]): Set<string> {
  const importers = Map.groupBy(readImports(['tests']), ({ to }) => to);
  const found = new Set(modules);
  // A set's iterator also visits what is added meanwhile.
  for (const file of found)
    for (const { from, typesOnly } of importers.get(file) ?? []) if (!typesOnly) found.add(from);
  return found;
}
