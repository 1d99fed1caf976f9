import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { withFileLock } from './lock.js';
import { cacheFolder, packageRoot } from './paths.js';

const INSTALLERS = ['micromamba', 'mamba', 'conda'];
const PROGRESS_MS = 20_000;
const COMPLETE = '.perdure-complete';

/**
 * Where the programs of environments/<name>.yml live. A changed file gets a new folder, so running ones are untouched.
 * @param {string} name
 * @returns {string}
 */
export function programsFolder(name) {
  const digest = createHash('sha256')
    .update(readFileSync(environmentFile(name)))
    .digest('hex');
  return join(cacheFolder(), 'programs', `${name}-${digest.slice(0, 10)}`);
}

/**
 * @param {string} name
 * @returns {boolean}
 */
export function programsInstalled(name) {
  return existsSync(join(programsFolder(name), COMPLETE));
}

/**
 * Installs environments/<name>.yml from conda-forge unless it is there already.
 * @param {string} name
 * @param {(text: string) => void} report
 * @returns {Promise<string>} The folder that holds bin/.
 */
export async function ensurePrograms(name, report) {
  const folder = programsFolder(name);
  if (programsInstalled(name)) return folder;
  await withFileLock(`${folder}.lock`, async () => {
    if (programsInstalled(name)) return;
    report(`Installing the ${name} programs from conda-forge (once)`);
    rmSync(folder, { recursive: true, force: true });
    const start = Date.now();
    const stillGoing = () =>
      report(`Still installing the ${name} programs (${Math.round((Date.now() - start) / 1000)} s)`);
    const timer = setInterval(stillGoing, PROGRESS_MS);
    await install(name, folder).finally(() => clearInterval(timer));
    writeFileSync(join(folder, COMPLETE), '');
  });
  return folder;
}

/**
 * Throws, saying how to get one, if there is none.
 * @returns {string}
 */
export function findInstaller() {
  const installer = INSTALLERS.find(findOnPath);
  if (!installer) {
    throw new Error(
      'Perdure installs its programs with micromamba, mamba or conda, and none is on PATH. Use `docker compose up`, or get one with: "${SHELL}" <(curl -L micro.mamba.pm/install.sh)',
    );
  }
  return installer;
}

/**
 * @param {string} program
 * @returns {string | undefined}
 */
export function findOnPath(program) {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find((path) => existsSync(path));
}

/**
 * @param {string} name
 * @param {string} folder
 */
async function install(name, folder) {
  const installer = findInstaller();
  const command = installer === 'micromamba' ? ['create'] : ['env', 'create'];
  const options = ['--yes', '--quiet', '--prefix', folder, '--file', environmentFile(name)];
  try {
    await promisify(execFile)(installer, [...command, ...options], { maxBuffer: 64 * 1024 * 1024 });
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new Error(`${installer} could not install the ${name} programs. ${reason}`, { cause });
  }
}

/**
 * @param {string} name
 * @returns {string}
 */
function environmentFile(name) {
  return join(packageRoot, 'environments', `${name}.yml`);
}
