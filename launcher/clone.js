import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runToEnd } from './child.js';
import { withFileLock } from './lock.js';
import { packageRoot } from './paths.js';

/** What a build is made from. */
export const SOURCES = [
  'activities',
  'api',
  'cli',
  'client',
  'console',
  'contracts',
  'core',
  'launcher',
  'migrations',
  'sandbox-agent',
  'workflows',
  'package-lock.json',
  'scripts/build.ts',
  'scripts/build-addresses.ts',
  'scripts/build-console.ts',
  'scripts/build-programs.ts',
  'tsconfig.build.json',
  'tsconfig.json',
];
/** The file in dist/ that holds the fingerprint of the sources it was built from. */
export const BUILD_STAMP = '.built-from';

/** @param {string} path */
const at = (path) => join(packageRoot, path);
const LOCK = at('.prepare.lock');
const INSTALL_RECORD = at('node_modules/.package-lock.json');

/**
 * An installed package has no sources, and nothing to prepare.
 * @returns {boolean}
 */
export function isClone() {
  return existsSync(at('scripts/build.ts'));
}

/** @param {(text: string) => void} report */
export async function ensureDependencies(report) {
  if (dependenciesAreCurrent()) return;
  await withFileLock(LOCK, async () => {
    if (dependenciesAreCurrent()) return;
    report('Installing the npm packages');
    // Spelled out, because an outer npm passes its own settings down: `--global`, `--omit=dev`, `--dry-run`.
    const scope = ['--global=false', '--dry-run=false', '--include=dev', '--prefix', packageRoot];
    const quiet = ['--no-audit', '--no-fund', '--no-update-notifier', '--loglevel=error'];
    // Without npm's record an earlier install may have been cut short, so nothing of it is kept.
    const verb = existsSync(INSTALL_RECORD) ? ['install', '--no-save'] : ['ci'];
    await step('npm', 'npm', [...verb, '--ignore-scripts', ...scope, ...quiet]);
  });
}

/** @param {(text: string) => void} report */
export async function ensureBuilt(report) {
  if (buildIsCurrent()) return;
  await withFileLock(LOCK, async () => {
    if (buildIsCurrent()) return;
    report('Building');
    // The bundler's dependencies warn of things that nobody here can mend.
    await step('The build', process.execPath, ['--no-deprecation', at('scripts/build.ts')]);
  });
}

/**
 * Names, sizes and times only: this runs before every command.
 * @returns {string}
 */
export function fingerprintSources() {
  const hash = createHash('sha256');
  /** @param {string} path */
  const visit = (path) => {
    const stats = statSync(at(path), { throwIfNoEntry: false });
    if (stats?.isFile()) hash.update(`${path} ${stats.size} ${stats.mtimeMs}\n`);
    if (!stats?.isDirectory()) return;
    for (const name of readdirSync(at(path)).sort()) {
      if (!name.startsWith('.') && name !== 'node_modules') visit(join(path, name));
    }
  };
  SOURCES.forEach(visit);
  return hash.digest('hex');
}

function buildIsCurrent() {
  return readIfPresent(at(join('dist', BUILD_STAMP))) === fingerprintSources();
}

/** Goes by npm's own record of what it installed, so that a manual `npm install` counts too. */
function dependenciesAreCurrent() {
  const [lockFile, stamp] = [at('package-lock.json'), at('node_modules/.perdure-checked')];
  if (!existsSync(INSTALL_RECORD)) return false;
  const times = [lockFile, INSTALL_RECORD].map((path) => statSync(path).mtimeMs).join(' ');
  if (readIfPresent(stamp) === times) return true;
  const installed = readPackages(INSTALL_RECORD);
  const complete = Object.entries(readPackages(lockFile)).every(
    ([path, wanted]) => !path || wanted.optional || wanted.devOptional || installed[path]?.version === wanted.version,
  );
  if (complete) writeFileSync(stamp, times);
  return complete;
}

/**
 * @param {string} path
 * @returns {Record<string, { version?: string, optional?: boolean, devOptional?: boolean }>}
 */
function readPackages(path) {
  return JSON.parse(readFileSync(path, 'utf8')).packages;
}

/** @param {string} path */
function readIfPresent(path) {
  return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
}

/**
 * @param {string} name
 * @param {string} program
 * @param {string[]} args
 */
async function step(name, program, args) {
  // Standard output belongs to the command that follows.
  const status = await runToEnd(program, args, { cwd: packageRoot, stdio: ['ignore', 2, 2] });
  if (status !== 0) throw new Error(`${name} failed in ${packageRoot}. Its output is above.`);
}
