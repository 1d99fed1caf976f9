import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readBuiltInSkills } from '../../core/skills/folders.ts';
import type { TestSandbox } from '../support/sandbox.ts';

const { skills } = await readBuiltInSkills();

/** Puts a built-in skill and the named fixtures in place, and gives the folder of its scripts. */
export async function placeScripts(sandbox: TestSandbox, name: string, ...fixtures: string[]): Promise<string> {
  await sandbox.backend.putReadOnly(sandbox.id, name, skills.find((skill) => skill.name === name)!.files);
  for (const fixture of fixtures)
    await sandbox.call().write(fixture, readFileSync(join(import.meta.dirname, 'fixtures', fixture), 'utf8'));
  return `/perdure/skills/${name}/scripts`;
}
