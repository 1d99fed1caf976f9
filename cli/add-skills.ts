import { openAsBlob } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import type { AddedSkills, FetchSkills } from '../client/index.ts';
import { readFolder } from '../core/skills/bundle.ts';
import { writeZip } from '../core/skills/zip.ts';
import { connect } from './connect.ts';
import { describeShadowing } from './describe-shadowing.ts';
import { UsageError } from './exit.ts';
import { printJson, report } from './output.ts';

export type AddOptions = Omit<FetchSkills, 'url'> & { json?: boolean };

export async function addSkills(source: string, { json, ...options }: AddOptions): Promise<void> {
  const result = await send(source, options);
  if (json) printJson(result);
  for (const added of result.added) for (const line of [describe(added), ...added.warnings]) report(line);
  for (const { path, message } of result.problems) report(`Not added: ${path}: ${message}`);
  if (result.problems.length > 0) process.exitCode = 1;
}

async function send(source: string, { ref, path, ...options }: Omit<FetchSkills, 'url'>): Promise<AddedSkills> {
  if (/^https?:\/\//i.test(source)) return (await connect()).skills.fetch(source, { ...options, ref, path });
  if (/^(ssh:\/\/|git@)/.test(source))
    throw new UsageError('Give an https:// address, or clone it and add the folder.');
  if (ref ?? path) throw new UsageError('--ref and --path are for a git address.');
  const { name, content } = await pack(resolve(source));
  return (await connect()).skills.upload(name, content, options);
}

async function pack(path: string): Promise<{ name: string; content: Blob }> {
  const found = await stat(path).catch(() => undefined);
  if (!found) throw new UsageError(`There is no folder or file ${path}.`);
  // Its scripts and references lie beside it.
  if (basename(path) === 'SKILL.md') return pack(dirname(path));
  const name = basename(path);
  if (!found.isDirectory()) return { name, content: await openAsBlob(path) };
  const { files, skippedLinks } = await readFolder(path);
  for (const link of skippedLinks) report(`Left out ${link}: it is a link that leads out of the folder.`);
  return { name, content: new Blob([await writeZip(name, files)]) };
}

function describe({ skill, version, isNew }: AddedSkills['added'][number]): string {
  const { name, installedVersion, enabled, missingSecrets } = skill;
  if (installedVersion !== version) {
    return `Version ${version} of ${name} is in the catalog. See \`perdure skills diff ${name}\`, then \`perdure skills install ${name}\`.`;
  }
  const needs = missingSecrets.map((secret) => ` It needs the secret ${secret}, which is not set.`).join('');
  return `${name}, version ${version}${isNew ? '' : ' (unchanged)'}, is installed${enabled ? ' and enabled' : ''}.${needs}${describeShadowing(skill)}`;
}
