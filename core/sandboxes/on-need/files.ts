import { basename } from 'node:path';
import { AGENT_FOLDER, SETS_FOLDER } from '../../../contracts/sandbox-protocol-constants.ts';
import type { AgentFile } from '../backends/backend.ts';
import type { ProgramSet } from './sets.ts';

const NEED = `${AGENT_FOLDER}/bin/need`;

/** What stands for each set in a sandbox, whether or not the host has it yet. Paths are within the agent's folder. */
export function standInsFor(sets: ProgramSet[]): AgentFile[] {
  const file = (path: string, content: string): AgentFile => ({ path, content: Buffer.from(content) });
  return sets.flatMap((set) => [
    { path: `programs/${set.name}`, content: Buffer.of(), linkTo: `${SETS_FOLDER}/${set.version}` },
    ...set.programs.map((program) => file(`on-need/bin/${basename(program)}`, launcher(set, program))),
    // For runtime/python/sitecustomize.py.
    ...(set.modules.length > 0 ? [file(`on-need/modules/${set.name}`, set.modules.join('\n'))] : []),
    file(`on-need/commands/${set.name}`, set.programs.map((program) => basename(program)).join('\n')),
    ...set.npm.map(packageName).map((name) => file(`on-need/node_modules/${name}/index.js`, loader(set, name))),
  ]);
}

function launcher({ name, seenAt, environment }: ProgramSet, program: string): string {
  return [
    '#!/bin/sh',
    `[ -d ${seenAt} ] || ${NEED} ${name} || exit`,
    ...(program.startsWith('python/') ? [`export PYTHONPATH=${seenAt}/python`] : []),
    ...Object.entries(environment).map(([variable, value]) => `export ${variable}='${value}'`),
    `exec ${seenAt}/${program} "$@"\n`,
  ].join('\n');
}

/** Found last on NODE_PATH, so only until the set is there. */
function loader({ name, seenAt }: ProgramSet, module: string): string {
  return [
    `require('node:child_process').execFileSync('${NEED}', ['${name}']);`,
    `module.exports = require('node:module').createRequire('${seenAt}/')('${module}');\n`,
  ].join('\n');
}

function packageName(pinned: string): string {
  return pinned.slice(0, pinned.lastIndexOf('@'));
}
