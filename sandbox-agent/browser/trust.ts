import { execFile } from 'node:child_process';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempDisposableSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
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

  // Made in memory, since certutil waits for the disk several times a certificate.
  using draft = mkdtempDisposableSync('/dev/shm/.perdure-nss-');
  const commands = (wanted.match(CERTIFICATE) ?? []).map((certificate, index) => {
    writeFileSync(join(draft.path, `${index}.pem`), `${certificate}\n`);
    return `-A -n authority-${index} -t C,, -a -i ${index}.pem\n`;
  });
  writeFileSync(join(draft.path, 'commands'), commands.join(''));
  // Left to decide on a cache by itself, it would first time the file system.
  const options = { cwd: draft.path, env: { NSS_SDB_USE_CACHE: 'no' } };
  await promisify(execFile)(`${TOOLS_FOLDER}/bin/certutil`, ['-B', '-d', 'sql:.', '-i', 'commands'], options);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const name of ['cert9.db', 'key4.db']) copyFileSync(join(draft.path, name), join(folder, name));
  writeFileSync(record, wanted);
}
