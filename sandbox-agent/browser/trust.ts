import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { TOOLS_FOLDER } from '../../contracts/sandbox-protocol-constants.ts';
import { PROXY_VARIABLES } from '../egress/trust.ts';

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Adds the proxy's authority, and a company's, to the NSS database in which Chromium looks for a user's own. */
export async function trustAuthorities(home: string): Promise<void> {
  const source = PROXY_VARIABLES.NODE_EXTRA_CA_CERTS;
  const folder = join(home, '.pki', 'nssdb');
  const record = join(folder, 'imported.pem');
  const wanted = existsSync(source) ? readFileSync(source, 'utf8') : '';
  if (!wanted || (existsSync(record) && readFileSync(record, 'utf8') === wanted)) return;

  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const commands = (wanted.match(CERTIFICATE) ?? []).map((certificate, index) => {
    writeFileSync(join(folder, `${index}.pem`), `${certificate}\n`);
    return `-A -n authority-${index} -t C,, -a -i ${index}.pem\n`;
  });
  writeFileSync(join(folder, 'commands'), commands.join(''));
  await promisify(execFile)(`${TOOLS_FOLDER}/bin/certutil`, ['-B', '-d', 'sql:.', '-i', 'commands'], { cwd: folder });
  writeFileSync(record, wanted);
}
