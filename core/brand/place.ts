import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { BrandFileKind, type Brand } from '../../contracts/brand.ts';
import { SKILLS_FOLDER } from '../../contracts/sandbox-protocol-constants.ts';
import { SETTINGS } from '../../contracts/settings.ts';
import type { Database } from '../platform/database.ts';
import type { ReadOnlyFile } from '../sandboxes/backends/backend.ts';
import type { ReadOnlyFolders } from '../sandboxes/read-only.ts';
import { readSetting } from '../tenancy/settings.ts';
import { isPng } from './check-file.ts';
import { readContent } from './files.ts';

type InWorkspace = { workspaceId: string };

const TEMPLATES = { slidesTemplate: 'template.pptx', reportTemplate: 'template.docx' };

/**
 * Puts the brand into a sandbox before a call, and returns the variable by which skills/_shared/brand.py finds it. Each
 * version has a folder of its own, so that none changes under a command that is reading it.
 */
export async function placeBrand(
  db: Database,
  readOnly: ReadOnlyFolders,
  where: InWorkspace,
): Promise<Record<string, string>> {
  const brand = await readSetting(db, where, 'brand');
  if (isDeepStrictEqual(brand, SETTINGS.brand.defaults)) return {};
  const folder = `_brand-${createHash('sha256').update(JSON.stringify(brand)).digest('hex').slice(0, 12)}`;
  await readOnly.put(folder, () => readFolder(db, where, brand));
  return { PERDURE_BRAND: `${SKILLS_FOLDER}/${folder}` };
}

async function readFolder(db: Database, where: InWorkspace, brand: Brand): Promise<ReadOnlyFile[]> {
  const files: ReadOnlyFile[] = [{ path: 'brand.json', content: Buffer.from(JSON.stringify(brand, null, 2)) }];
  for (const kind of BrandFileKind.options) {
    if (!brand[kind]) continue;
    const content = await readContent(db, where, kind, brand[kind]);
    // Not a refusal: the call's next attempt reads the new brand.
    if (!content) throw new Error(`The brand's ${kind} was replaced just now.`);
    files.push({ path: kind === 'logo' ? `logo.${isPng(content) ? 'png' : 'jpg'}` : TEMPLATES[kind], content });
  }
  return files;
}
