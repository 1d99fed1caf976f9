import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { SkillNotice } from '../../contracts/skills.ts';
import { packageRoot } from '../../launcher/paths.js';
import { recordAudit } from '../audit/record.ts';
import type { Chore } from '../platform/chores.ts';
import type { Database } from '../platform/database.ts';
import { messageOf, Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { selectActors } from '../tenancy/actor.ts';
import { isClutter, readFolder } from './bundle.ts';
import { discover, type Discovery } from './discover.ts';
import { BUILT_IN, ownerFor, setEnabled, setInstalled, storeVersion, type Owner } from './versions.ts';

const SHARED = '_shared/';

/** Each built-in skill that has scripts gets the modules of skills/_shared beside them, so that it stands alone. */
export async function readBuiltInSkills(): Promise<Discovery> {
  const { files } = await readFolder(join(packageRoot, 'skills'));
  const scripted = new Set(files.flatMap(({ path }) => /^[^/]+\/scripts\//.exec(path) ?? []));
  const copies = files
    .filter(({ path }) => path.startsWith(SHARED))
    .flatMap(({ path, content }) =>
      [...scripted].map((folder) => ({ path: folder + path.slice(SHARED.length), content })),
    );
  return discover([...files, ...copies], 'skills');
}

/** They enter the catalog like any other, so that a run keeps its versions over an upgrade of Perdure. */
export async function syncBuiltInSkills(db: Database): Promise<void> {
  const { skills } = await readBuiltInSkills();
  await follow(db, BUILT_IN, skills, 'Perdure');
  const retired = db
    .updateTable('skills')
    .where('scope', '=', 'built-in')
    .where(
      'name',
      'not in',
      skills.map(({ name }) => name),
    );
  await retired.set({ installedVersion: null }).execute();
}

/** Keeps the catalog of the installation's own organization up with a folder. What leaves the folder stays installed. */
export function watchSkillsFolder({ db, log }: Pick<Services, 'db' | 'log'>, folder: string): Chore {
  let [seen, synced] = ['', ''];
  async function run(): Promise<void> {
    const before = seen;
    seen = await fingerprint(folder).catch(messageOf);
    // Only once it has been still for a round, or a copy in progress would become a version.
    if (seen !== before || seen === synced) return;
    const operator = await selectActors(db)
      .where('users.operator', '=', true)
      .orderBy('members.createdAt')
      .executeTakeFirst();
    if (!operator) return;
    const { skills, problems } = await discoverInFolder(folder);
    const refused = await follow(db, ownerFor(operator, 'organization'), skills, folder, operator.workspaceId);
    for (const problem of [...problems, ...refused]) log.warn(problem, 'Left out of the watched skills');
    synced = seen;
  }
  return { name: 'watch the skills folder', seconds: 2, run };
}

/** A folder that is missing or too large is a problem like any other, told once and not at every round. */
async function discoverInFolder(folder: string): Promise<Discovery> {
  try {
    const { files, skippedLinks } = await readFolder(folder);
    const { skills, problems } = discover(files, basename(folder));
    const links = skippedLinks.map((path) => ({ path, message: 'It is a link that leads out of the folder.' }));
    return { skills, problems: [...problems, ...links] };
  } catch (error) {
    return { skills: [], problems: [{ path: folder, message: messageOf(error) }] };
  }
}

async function fingerprint(folder: string): Promise<string> {
  const lines = [folder];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (isClutter(entry.name)) continue;
    const path = join(folder, entry.name);
    const found = await stat(path).catch(() => undefined);
    lines.push(entry.isDirectory() ? await fingerprint(path) : `${path} ${found?.size} ${found?.ctimeMs}`);
  }
  return lines.join('\n');
}

/** A new version is installed, unless someone has rolled the skill back or uninstalled it. */
async function follow(
  db: Database,
  owner: Owner,
  skills: Discovery['skills'],
  source: string,
  enableIn?: string,
): Promise<SkillNotice[]> {
  const refused: SkillNotice[] = [];
  for (const found of skills) {
    try {
      await db.transaction().execute(async (tx) => {
        const { skill, number: version, isNew } = await storeVersion(tx, owner, found, source);
        if (!isNew) return;
        const installed = (skill.installedVersion ?? 0) === version - 1;
        if (installed) await setInstalled(tx, skill.id, version);
        if (enableIn && version === 1) await setEnabled(tx, enableIn, skill.id, true);
        const { organizationId, scope } = owner;
        const details = { scope, version, source, digest: found.digest, installed };
        if (organizationId)
          await recordAudit(tx, { organizationId, action: 'skill.added', target: skill.name, details });
      });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refused.push({ path: found.name, message: error.message });
    }
  }
  return refused;
}
