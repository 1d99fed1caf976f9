import { createHash } from 'node:crypto';
import { BrandFileKind, type Brand, type BrandFile } from '../../contracts/brand.ts';
import type { Database, Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { lockByName } from '../platform/locks.ts';
import { formatBytes } from '../platform/text.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { readSetting } from '../tenancy/settings.ts';
import { findFault } from './check-file.ts';

const MAX_BYTES = { logo: 5_000_000, slidesTemplate: 25_000_000, reportTemplate: 25_000_000 };
/** Of each kind, so many uploads wait for a save. Older ones are deleted. */
const MAX_UNSAVED = 3;

type InWorkspace = { workspaceId: string };

function filesOf(db: Database, { workspaceId }: InWorkspace, kind: BrandFileKind) {
  return db.selectFrom('brandFiles').where('workspaceId', '=', workspaceId).where('kind', '=', kind);
}

function deleteFilesOf(tx: Transaction, { workspaceId }: InWorkspace, kind: BrandFileKind) {
  return tx.deleteFrom('brandFiles').where('workspaceId', '=', workspaceId).where('kind', '=', kind);
}

export async function uploadBrandFile(
  db: Database,
  actor: Actor,
  { kind, name }: { kind: BrandFileKind; name: string },
  stream: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<BrandFile> {
  requireRole(actor, 'admin', 'change its brand');
  const pieces: Uint8Array[] = [];
  let bytes = 0;
  for await (const piece of stream) {
    bytes += piece.length;
    if (bytes > MAX_BYTES[kind])
      throw new Refusal('too_large', `${name} is over ${formatBytes(MAX_BYTES[kind])}. Use smaller pictures.`);
    pieces.push(piece);
  }
  const content = Buffer.concat(pieces);
  const fault = await findFault(kind, content);
  if (fault) throw new Refusal('invalid', `${name} ${fault}`);

  const digest = createHash('sha256').update(content).digest('hex');
  await db.transaction().execute(async (tx) => {
    // The lock of `saveSetting`, so that no file goes between a save's check and its commit.
    await lockByName(tx, `setting brand ${actor.workspaceId}`);
    const uploadedAt = new Date();
    await tx
      .insertInto('brandFiles')
      .values({ workspaceId: actor.workspaceId, kind, digest, content, uploadedAt })
      .onConflict((conflict) => conflict.columns(['workspaceId', 'kind', 'digest']).doUpdateSet({ uploadedAt }))
      .execute();
    const inUse = (await readSetting(tx, actor, 'brand'))[kind]?.sha256 ?? '';
    const unsaved = filesOf(tx, actor, kind).select('digest').where('digest', '!=', inUse);
    const oldest = unsaved.orderBy('uploadedAt', 'desc').offset(MAX_UNSAVED);
    await deleteFilesOf(tx, actor, kind).where('digest', 'in', oldest).execute();
  });
  return { name, sha256: digest };
}

export async function getBrandFile(
  db: Database,
  actor: Actor,
  kind: BrandFileKind,
): Promise<{ name: string; content: Buffer }> {
  const file = (await readSetting(db, actor, 'brand'))[kind];
  const content = file && (await readContent(db, actor, kind, file));
  if (!content) throw new Refusal('not_found', `The brand has no ${kind}.`);
  return { name: file.name, content };
}

export async function readContent(
  db: Database,
  where: InWorkspace,
  kind: BrandFileKind,
  { sha256 }: BrandFile,
): Promise<Buffer | undefined> {
  return (await filesOf(db, where, kind).select('content').where('digest', '=', sha256).executeTakeFirst())?.content;
}

export async function refuseUnknownFiles(tx: Transaction, actor: Actor, brand: Brand): Promise<void> {
  for (const kind of BrandFileKind.options) {
    const file = brand[kind];
    if (!file || (await filesOf(tx, actor, kind).select('kind').where('digest', '=', file.sha256).executeTakeFirst()))
      continue;
    const way = 'Upload it again. In a workspace file, give its path.';
    throw new Refusal('invalid', `This workspace does not have the ${kind} ${file.name}. ${way}`);
  }
}

export async function deleteReplacedFiles(tx: Transaction, actor: Actor, before: Brand, after: Brand): Promise<void> {
  for (const kind of BrandFileKind.options) {
    const old = before[kind]?.sha256;
    if (old && old !== after[kind]?.sha256) await deleteFilesOf(tx, actor, kind).where('digest', '=', old).execute();
  }
}
