import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { SKILLS_FOLDER, TOOLS_FOLDER } from '../../contracts/sandbox-protocol-constants.ts';
import { packageRoot } from '../../launcher/paths.js';
import { readFolder } from '../skills/bundle.ts';
import { absolute, splitPath } from '../snapshots/paths.ts';
import type { SandboxToolContext } from '../tools/tool.ts';

/**
 * A library such as openpyxl stores no results, so a phone or a mail's preview would show blanks. This adds them, and
 * leaves any other file as it is. False if a workbook could not be computed.
 */
export async function storeMissingResults(sandbox: SandboxToolContext['sandbox'], paths: string[]): Promise<boolean> {
  const workbooks = paths.filter((path) => /\.xls[xm]$/i.test(path)).map((path) => absolute(splitPath(path).join('/')));
  if (workbooks.length === 0) return true;
  const { files } = await readFolder(join(packageRoot, 'skills', '_shared'));
  const digest = files.reduce((hash, { content }) => hash.update(content), createHash('sha256')).digest('hex');
  const folder = `formulas-${digest.slice(0, 12)}`;
  await sandbox.readOnly.put(folder, async () => files);
  // JSON has no line break, so no name can end the here-document.
  const script = `${TOOLS_FOLDER}/bin/python3 -EsB ${SKILLS_FOLDER}/${folder}/store_missing.py`;
  const { exitCode } = await sandbox.bash(`${script} <<'END'\n${JSON.stringify(workbooks)}\nEND`);
  return exitCode === 0;
}
