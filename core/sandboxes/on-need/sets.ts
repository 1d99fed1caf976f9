import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { PROGRAMS_FOLDER } from '../../../contracts/sandbox-protocol-constants.ts';
import { packageRoot } from '../../../launcher/paths.js';
import { Refusal } from '../../platform/errors.ts';

const ENVIRONMENTS = join(packageRoot, 'environments');
/** Raised when a change to sandbox-agent/runtime/install makes every host's sets out of date. */
const INSTALLER_REVISION = 1;

const Names = z.array(z.string()).default([]);
const Variables = z.record(z.string().regex(/^\w+$/), z.string()).default({});

/** A file in environments/on-need. docs/extending.md describes each key. */
const Declaration = z.strictObject({
  about: z.string(),
  conda: Names,
  debian: Names,
  pypi: Names,
  without: Names,
  npm: Names,
  files: z.array(z.strictObject({ from: z.string(), to: z.string(), sha256: z.string() })).default([]),
  finish: z.string().default(''),
  settings: Variables,
  revision: z.int().default(1),
  programs: Names,
  modules: Names,
  environment: Variables,
});

/** Programs that are too big for the first start, and are fetched when a sandbox first needs them. */
export interface ProgramSet extends z.infer<typeof Declaration> {
  name: string;
  /** Its folder's name, from all that goes into it. A changed set gets a new one, so running programs are untouched. */
  version: string;
  /** Where a sandbox finds it. */
  seenAt: string;
}

export function defineSet(name: string, declared: unknown): ProgramSet {
  const set = Declaration.parse(declared);
  for (const [setting, byDefault] of Object.entries(set.settings))
    set.settings[setting] = process.env[setting] || byDefault;
  const { about: _about, programs: _programs, modules: _modules, environment: _environment, ...content } = set;
  // Wheels are chosen for the sandbox's Python, and beside its libraries.
  const tools = set.pypi.length > 0 && readFileSync(join(ENVIRONMENTS, 'sandbox.yml'), 'utf8');
  const digest = createHash('sha256').update(JSON.stringify([INSTALLER_REVISION, content, tools]));
  const version = `${name}-${digest.digest('hex').slice(0, 10)}`;
  return { ...set, name, version, seenAt: `${PROGRAMS_FOLDER}/${name}` };
}

let declared: ProgramSet[] | undefined;

export function listSets(): ProgramSet[] {
  const folder = join(ENVIRONMENTS, 'on-need');
  return (declared ??= readdirSync(folder)
    .filter((file) => file.endsWith('.yml'))
    .map((file) => defineSet(basename(file, '.yml'), parse(readFileSync(join(folder, file), 'utf8')))));
}

export function findSet(name: string): ProgramSet {
  const sets = listSets();
  const set = sets.find((each) => each.name === name);
  if (set) return set;
  const known = sets.map((each) => each.name).join(', ');
  throw new Refusal('not_found', `There is no set of programs named "${name}". The sets are: ${known}.`);
}
