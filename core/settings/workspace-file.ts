import type { AppliedFile, ApplyOptions, WorkspaceFile } from '../../contracts/workspace-file.ts';
import { Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { SECTIONS } from './sections.ts';

/** Sets every section that the file has, or none. Each problem is a line that starts with its path. */
export async function applyWorkspaceFile(
  { db, config, outbox }: Pick<Services, 'db' | 'config' | 'outbox'>,
  actor: Actor,
  file: WorkspaceFile,
  sections = SECTIONS,
  { prune }: ApplyOptions = {},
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
    const losses: string[] = [];
    for (const { section, parsed } of given) {
      const held = async (): Promise<Set<string>> =>
        new Set((await section.irreplaceable?.(tx, actor))?.map(({ name }) => name));
      const before = await held();
      await section.apply({ tx, actor, config }, parsed.data);
      const lost = [...before.difference(await held())];
      if (lost.length > 0) losses.push(`${section.name}: This would delete ${lost.join(', ')} for good.`);
    }
    const way = 'Nothing was set. List them in the file, as `perdure export` does, or apply it with --prune.';
    if (losses.length > 0 && !prune) throw new Refusal('conflict', [...losses, way].join('\n'));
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
