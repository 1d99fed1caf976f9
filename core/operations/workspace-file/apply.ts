import type { AppliedFile, WorkspaceFile } from '../../../contracts/workspace-file.ts';
import { Refusal } from '../../platform/errors.ts';
import type { Services } from '../../platform/services.ts';
import { requireRole, type Actor } from '../../tenancy/actor.ts';
import { SECTIONS } from './sections.ts';

/** Sets every section that the file has, or none. Each problem is a line that starts with its path. */
export async function applyWorkspaceFile(
  { db, config, outbox }: Pick<Services, 'db' | 'config' | 'outbox'>,
  actor: Actor,
  file: WorkspaceFile,
  sections = SECTIONS,
): Promise<AppliedFile> {
  requireRole(actor, 'admin', 'apply a workspace file');
  const known = sections.map(({ name }) => name);
  const given = sections
    .filter(({ name }) => Object.hasOwn(file, name))
    .map((section) => ({
      section,
      parsed: section.schema.safeParse(file[section.name]),
    }));
  const problems = [
    ...Object.keys(file)
      .filter((name) => !known.includes(name))
      .map((name) => `${name}: There is no such section. There are: ${known.join(', ')}.`),
    ...given.flatMap(({ section, parsed }) =>
      (parsed.error?.issues ?? []).map(({ path, message }) => `${[section.name, ...path].join('.')}: ${message}`),
    ),
  ];
  if (problems.length > 0) throw new Refusal('invalid', problems.join('\n'));

  await db.transaction().execute(async (tx) => {
    for (const { section, parsed } of given) await section.apply({ tx, actor, config }, parsed.data);
  });
  outbox.flush();
  return { sections: given.map(({ section }) => section.name) };
}

export async function exportWorkspaceFile(
  { db, config }: Pick<Services, 'db' | 'config'>,
  actor: Actor,
  sections = SECTIONS,
): Promise<WorkspaceFile> {
  requireRole(actor, 'admin', 'export the workspace file');
  const file: WorkspaceFile = {};
  for (const section of sections) file[section.name] = await section.read({ db, actor, config });
  return file;
}
