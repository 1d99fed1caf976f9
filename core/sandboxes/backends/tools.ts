import { execFile } from 'node:child_process';
import { existsSync, globSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { AGENT_FOLDER } from '../../../contracts/sandbox-protocol-constants.ts';
import { withFileLock } from '../../../launcher/lock.js';
import { packageRoot } from '../../../launcher/paths.js';
import { ensurePrograms } from '../../../launcher/programs.js';
import type { Report } from './backend.ts';

export const IMAGE_FOLDER = join(packageRoot, 'sandbox-agent', 'image');
export const RUNTIME_FOLDER = join(packageRoot, 'sandbox-agent', 'runtime');

/** The folder on this host with the programs of environments/sandbox.yml, ready for use. */
export async function ensureTools(report: Report): Promise<string> {
  const tools = await ensurePrograms('sandbox', report);
  for (const folder of globSync('lib/python3.??/site-packages', { cwd: tools })) {
    // Python then runs the sitecustomize.py there. image/prepare.sh does the same.
    const hook = join(tools, folder, 'perdure.pth');
    if (!existsSync(hook)) writeFileSync(hook, `${AGENT_FOLDER}/python\n`);
  }
  // The script removes this file last.
  const unprepared = (): boolean => existsSync(join(tools, 'fonts', 'NotoSansCJKsc-VF.ttf'));
  if (!unprepared()) return tools;
  await withFileLock(`${tools}.lock`, async () => {
    if (unprepared()) await promisify(execFile)('sh', [join(IMAGE_FOLDER, 'fonts.sh'), tools]);
  });
  return tools;
}
