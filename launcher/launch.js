import { realpathSync } from 'node:fs';
import nodeModule from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runToEnd } from './child.js';
import { ensureBuilt, ensureDependencies, isClone } from './clone.js';
import { cacheFolder, programFile } from './paths.js';
import { ensurePrograms, findOnPath } from './programs.js';
import { readSettingsFiles } from './settings.js';

const NODE_MAJOR = 24;

/** @param {string} text */
export function report(text) {
  process.stderr.write(`${text}\n`);
}

/**
 * Runs `work` under Node 24 or later. An older Node fetches that one, and runs the same script again with it.
 * @param {() => Promise<number>} work Resolves with the exit status.
 * @param {Parameters<typeof readSettingsFiles>[0]} settings What to read before the home's .env.
 */
export async function launch(work, settings) {
  try {
    if (process.platform === 'win32') throw new Error('Perdure runs on Linux and macOS. On Windows, use WSL 2.');
    readSettingsFiles(settings);
    if (Number.parseInt(process.versions.node) >= NODE_MAJOR) {
      putFirstOnPath(process.execPath);
      cacheCompiledCode();
      process.exitCode = await work();
    } else {
      const node = join(await ensurePrograms('node', report), 'bin/node');
      process.exitCode = await runToEnd(node, process.argv.slice(1));
    }
  } catch (error) {
    report(error instanceof Error ? (process.env.PERDURE_DEBUG && error.stack) || error.message : String(error));
    process.exitCode = 1;
  }
}

/**
 * @param {string[]} args
 * @returns {Promise<number>}
 */
export async function runCli(args) {
  if (isClone()) {
    const isStart = args[0] === 'up' && !args.includes('--help');
    await Promise.all([ensureDependencies(report).then(() => ensureBuilt(report)), isStart && installAhead()]);
  }
  const { main } = await import(pathToFileURL(programFile('cli')).href);
  return main(args);
}

/** What `up` is about to need, while npm and the build are at work. `up` tries a failed one again, and says why. */
async function installAhead() {
  const { DATABASE_URL, TEMPORAL_ADDRESS, S3_ENDPOINT } = process.env;
  try {
    if (!(DATABASE_URL && TEMPORAL_ADDRESS && S3_ENDPOINT)) await ensurePrograms('services', report);
    if (process.platform === 'linux') await ensurePrograms('sandbox', report);
  } catch {
    // Reported later, in its place.
  }
}

/**
 * So that npm, and every script that starts with `#!/usr/bin/env node`, runs on this Node too.
 * @param {string} node
 */
function putFirstOnPath(node) {
  const first = findOnPath('node');
  if (!first || realpathSync(first) !== node) process.env.PATH = [dirname(node), process.env.PATH].join(delimiter);
}

/** For this process and, through the environment, those that it starts. Much of each start is compiling packages. */
function cacheCompiledCode() {
  process.env.NODE_COMPILE_CACHE ??= join(cacheFolder(), 'compiled');
  nodeModule.enableCompileCache();
}
