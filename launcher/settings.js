import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import util from 'node:util';

// These would let a file of settings run code.
const NEVER_FROM_A_FILE = /^(NODE_OPTIONS|NODE_PATH|BASH_ENV|LD_.*|DYLD_.*)$/;
const SETTING = /^(?:export |set |\$env:)?([A-Z][A-Z\d]*_[A-Z\d_]+)\b(?=.)/gm;

/**
 * Parts `--settings FILE`, which comes before the command, from the other arguments.
 * @param {string[]} args
 * @returns {{ named: string | undefined, args: string[] }}
 */
export function takeSettingsFlag(args) {
  const [first = '', ...rest] = args;
  if (first.startsWith('--settings=')) return { named: first.slice('--settings='.length), args: rest };
  return first === '--settings' ? { named: rest[0] ?? '', args: rest.slice(1) } : { named: undefined, args };
}

/**
 * Adds the named file, the folder's .env and the home's to the environment. The first value of a name stays.
 * The current folder's is never among them: it may be another project's, with that one's database and gateway.
 * @param {{ named?: string, folder?: string }} sources
 */
export function readSettingsFiles({ named, folder }) {
  if (named !== undefined && !isFile(absolute(named))) {
    throw new Error(`--settings needs a file, and ${absolute(named)} is not one.`);
  }
  const given = [named && absolute(named), folder && join(folder, '.env')].flatMap((path) => path || []);
  const read = given.filter(readSettingsFile);
  read.push(...[join(absolute(process.env.PERDURE_HOME || '~/.perdure'), '.env')].filter(readSettingsFile));
  process.env.PERDURE_SETTINGS_READ = [...new Set(read)].join('\n');

  // The services do not run in the caller's folder.
  for (const name of ['PERDURE_HOME', 'PERDURE_CACHE', 'PERDURE_EMBEDDED_CHAT_TEMPLATE']) {
    if (process.env[name]) process.env[name] = absolute(process.env[name]);
  }
  for (const name of ['PERDURE_MODEL', 'PERDURE_EMBEDDED_MODEL']) {
    const model = process.env[name];
    const isLocalFile = model?.endsWith('.gguf') && !process.env.OPENAI_BASE_URL && existsSync(absolute(model));
    if (model && isLocalFile) process.env[name] = absolute(model);
  }
}

/**
 * For people, after `readSettingsFiles` in this process or in the one that started it.
 * @returns {string}
 */
export function describeSettingsFiles() {
  const read = process.env.PERDURE_SETTINGS_READ?.split('\n').filter(Boolean) ?? [];
  const sources = ['the environment', ...read].join(', ');
  const here = resolve('.env');
  if (!isFile(here) || read.includes(here)) return sources;
  return `${sources}. ${here} is not read; to use it, put --settings .env before the command`;
}

/**
 * @param {string} path
 * @returns {boolean} Whether there was such a file.
 */
function readSettingsFile(path) {
  // Before 20.12 Node has no parser, and Node 24 reads the file later.
  if (!isFile(path) || !util.parseEnv) return false;
  const text = new TextDecoder().decode(readFileSync(path)).replaceAll(/\r\n?/g, '\n');
  // `decodeText` needs a package, and this file says where packages and Node itself are to go.
  if (/[\0\uFFFD]/.test(text)) throw new Error(`${path} is not UTF-8 text. Save it as plain text, in UTF-8.`);
  const settings = util.parseEnv(text);
  // The parser skips what it cannot read. A line that is inside a quoted value is not one of those.
  const skipped = [...text.matchAll(SETTING)].find(
    ([line, name = '']) => !(name in settings) && !Object.values(settings).some((value) => value?.includes(line)),
  );
  if (skipped) throw new Error(`${path} has a line for ${skipped[1]} that cannot be read. Write ${skipped[1]}=VALUE.`);
  for (const [name, value] of Object.entries(settings)) {
    if (!NEVER_FROM_A_FILE.test(name)) process.env[name] ??= value;
  }
  return true;
}

/**
 * A folder named .env is a Python environment.
 * @param {string} path
 */
function isFile(path) {
  return existsSync(path) && !statSync(path).isDirectory();
}

/**
 * No shell has expanded the ~ of a value from a file.
 * @param {string} path
 */
function absolute(path) {
  return resolve(path.replace(/^~(?=\/|$)/, () => homedir()));
}
