// node scripts/check-python.ts [--format]
import { execFileSync } from 'node:child_process';
import { delimiter, dirname, join, relative } from 'node:path';
import { runToEnd } from '../launcher/child.js';
import { report } from '../launcher/launch.js';
import { ensurePrograms } from '../launcher/programs.js';

/** A skill's scripts find these modules beside them. */
const SHARED_BY_SKILLS = 'skills/_shared';
/** The layout check and the skills import the reader's modules. */
const READER = 'sandbox-agent/runtime/convert';
/** The files that ruff.toml leaves out have no types, nor have some libraries. New code may still call them. */
const STRICT = ['--strict', '--follow-imports=silent', '--allow-untyped-calls', '--disable-error-code=import-untyped'];

const programs = join(await ensurePrograms('checks', report), 'bin');
const ruff = join(programs, 'ruff');

async function lint(): Promise<number[]> {
  return [await runToEnd(ruff, ['check', '--quiet']), await runToEnd(ruff, ['format', '--check', '--quiet'])];
}

async function checkTypes(): Promise<number[]> {
  const sources = execFileSync(ruff, ['check', '--show-files', '--quiet'], { encoding: 'utf8' })
    .split('\n')
    .map((path) => relative('.', path))
    .filter((path) => path && !path.startsWith('tests/'));
  const statuses: number[] = [];
  // A folder at a time, since several have a main.py or a common.py.
  for (const [folder, files] of Map.groupBy(sources, (path) => dirname(path))) {
    // For the types of the libraries that the code meets where it runs.
    const python = join(await ensurePrograms('sandbox', report), 'bin/python');
    const env = { ...process.env, MYPYPATH: [folder, SHARED_BY_SKILLS, READER].join(delimiter) };
    const options = [...STRICT, `--python-executable=${python}`, '--no-error-summary'];
    statuses.push(await runToEnd(join(programs, 'mypy'), [...options, ...files], { env }));
  }
  return statuses;
}

if (process.argv[2] === '--format') process.exitCode = await runToEnd(ruff, ['format', '--quiet']);
else process.exitCode = Math.max(...(await lint()), ...(await checkTypes()));
