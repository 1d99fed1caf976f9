import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { sql } from 'kysely';
import { SKILLS_FOLDER } from '../../contracts/sandbox-protocol-constants.ts';
import type { LoadedSkill } from '../conversations/entities.ts';
import type { Database, Row } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import type { OpenSandbox } from '../sandboxes/open.ts';
import { findSecrets, secretsFor } from '../secrets/usable.ts';
import { INSTRUCTIONS } from './discover.ts';
import { splitFrontMatter } from './front-matter.ts';
import type { PinnedSkill } from './offered.ts';
import { readFiles } from './versions.ts';

const LISTED_FILES = 30;
/** How skills for this and other agents name their own folder. */
const OWN_FOLDER = /\{baseDir\}|\$\{(?:CLAUDE_)?SKILL_DIR\}|\$(?:CLAUDE_)?SKILL_DIR\b/g;

export interface Reader {
  id: string;
  workspaceId: string;
  memberId: string;
  sandboxId: string;
}

/** What the model reads, in about `bytes`, and what its conversation has to remember. */
export async function openSkill(
  db: Database,
  run: Reader,
  { name, versionId }: PinnedSkill,
  { bytes, args }: { bytes: number; args?: string },
): Promise<{ text: string; loaded: LoadedSkill }> {
  const { manifest, number, digest, revokedAt, scope } = await db
    .selectFrom('skillVersions')
    .innerJoin('skills', 'skills.id', 'skillVersions.skillId')
    .select(['manifest', 'number', 'digest', 'revokedAt', 'scope'])
    .where('skillVersions.id', '=', versionId)
    .executeTakeFirstOrThrow();
  if (revokedAt) throw new Refusal('conflict', describeRevoked(name));
  const files = await db
    .selectFrom('skillFiles')
    .select(['path', sql<Buffer | null>`case when path = ${INSTRUCTIONS} then content end`.as('content')])
    .where('versionId', '=', versionId)
    .orderBy('path')
    .execute();

  // With the digest in it, runs that share a sandbox can each have their own version.
  const folder = `${Array.from(name).slice(0, 50).join('')}-${digest.slice(0, 8)}`;
  const path = `${SKILLS_FOLDER}/${folder}`;
  const allowedTools = manifest.allowedTools?.map((entry) => entry.replaceAll(OWN_FOLDER, path));
  const { body } = splitFrontMatter(legacyHookDecode(files.find(({ content }) => content)?.content ?? Buffer.of()));
  const instructions = body.replaceAll(OWN_FOLDER, path).replaceAll('$ARGUMENTS', () => args ?? "the person's request");
  const others = files.filter(({ content }) => !content).map((file) => file.path);
  const more = others.length > LISTED_FILES ? `, and ${others.length - LISTED_FILES} more` : '';
  const lines = [
    `The skill ${name}, version ${number}. Follow it where it fits the task.`,
    others.length > 0 &&
      `Its paths are relative to ${path}, which is read-only and has ${others.slice(0, LISTED_FILES).join(', ')}${more}.`,
    allowedTools && `For the rest of this run, it limits your tools to: ${allowedTools.join(', ') || 'none'}.`,
    ...(await describeSecrets(db, run, manifest.requiredSecrets)),
    `\n${cut(instructions, bytes, `${path}/${INSTRUCTIONS}`)}`,
  ];
  const loaded = { name, versionId, folder, runId: run.id, allowedTools, personal: scope === 'member' };
  return { text: lines.filter(Boolean).join('\n'), loaded };
}

export function describeRevoked(name: string): string {
  return `This version of the skill ${name} has been revoked. Do not follow its instructions or use its files. Go on without it, and tell the person.`;
}

export async function findRevoked(db: Database, skills: LoadedSkill[]): Promise<LoadedSkill[]> {
  if (skills.length === 0) return [];
  const rows = await db
    .selectFrom('skillVersions')
    .select('id')
    .where(
      'id',
      'in',
      skills.map(({ versionId }) => versionId),
    )
    .where('revokedAt', 'is not', null)
    .execute();
  return skills.filter(({ versionId }) => rows.some(({ id }) => id === versionId));
}

/** Before a call, since a sandbox that was restarted or moved has lost them. */
export async function placeSkills(
  db: Database,
  { placement, readOnly }: OpenSandbox,
  { skills, kind }: Pick<Row<'conversations'>, 'skills' | 'kind'>,
): Promise<void> {
  const isShared = kind === 'group' || placement.ownerKind === 'topic';
  const wanted = skills.filter(({ personal, revokedIn }) => !revokedIn && !(personal && isShared));
  for (const { folder, revokedIn } of skills) {
    if (revokedIn && !wanted.some((skill) => skill.folder === folder)) await readOnly.remove(folder);
  }
  for (const { folder, versionId } of wanted) await readOnly.put(folder, () => readFiles(db, versionId));
  const latest = new Map(wanted.map(({ name, folder }) => [name, folder]));
  for (const [name, folder] of latest) await readOnly.alias(folder, name);
}

async function describeSecrets(db: Database, run: Reader, required: string[]): Promise<string[]> {
  if (required.length === 0) return [];
  const sandbox = await db
    .selectFrom('sandboxes')
    .selectAll()
    .where('id', '=', run.sandboxId)
    .executeTakeFirstOrThrow();
  const usable = secretsFor(sandbox, await findSecrets(db, run));
  return required.map((name) => {
    const hosts = usable.find((secret) => secret.name === name)?.hosts;
    return hosts
      ? `The secret $${name} is set, as a placeholder that works in requests to ${hosts.join(', ')}.`
      : `The secret ${name} is missing here. Ask the person to add it under Settings > Secrets, and never to paste it.`;
  });
}

function cut(text: string, bytes: number, file: string): string {
  const whole = Buffer.from(text);
  if (whole.length <= bytes) return text;
  const start = whole.toString('utf8', 0, bytes).replace(/\uFFFD$/, '');
  return `${start}\n[Only the start fits here. Read the rest in ${file} before you act.]`;
}
