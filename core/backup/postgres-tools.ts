import { execFile } from 'node:child_process';
import { mkdtempDisposable, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { getCACertificates } from 'node:tls';
import { promisify } from 'node:util';
import { ensurePrograms, programsInstalled } from '../../launcher/programs.js';
import { messageOf, Refusal } from '../platform/errors.ts';

export type Report = (text: string) => void;

export function dumpDatabase(url: string, file: string, report: Report): Promise<void> {
  return runTool('pg_dump', url, ['--format=custom', `--file=${file}`], report);
}

/** All or nothing. */
export function loadDatabase(url: string, file: string, report: Report): Promise<void> {
  return runTool(
    'pg_restore',
    url,
    ['--single-transaction', '--no-owner', '--no-privileges', '--no-comments', file],
    report,
  );
}

/** Ours and not the system's, which refuses a server that is newer than itself. */
async function runTool(tool: string, url: string, args: string[], report: Report): Promise<void> {
  const programs = await ensurePrograms(programsInstalled('services') ? 'services' : 'backup', report);
  const address = inTermsOfLibpq(url);
  // Every user of the machine can read a command line.
  const password = decodeURIComponent(address.password);
  address.password = '';
  await using folder = await mkdtempDisposable(join(tmpdir(), 'perdure-trust-'));
  const authorities = join(folder.path, 'authorities.pem');
  await writeFile(authorities, getCACertificates().join('\n'));
  // They would trust no authority of their own accord, where our driver trusts Node's.
  const trust = address.searchParams.get('sslmode')?.startsWith('verify-') && { PGSSLROOTCERT: authorities };
  const env = { ...trust, ...process.env, ...(password && { PGPASSWORD: password }) };
  try {
    await promisify(execFile)(join(programs, 'bin', tool), ['--no-password', `--dbname=${address.href}`, ...args], {
      env,
    });
  } catch (cause) {
    const { stderr = '' } = cause as { stderr?: string };
    throw new Refusal('unavailable', `${tool} failed: ${stderr.trim() || messageOf(cause)}`, { cause });
  }
}

/** Without what only our driver understands. As text, since `searchParams` would turn an encoded space into a plus. */
function inTermsOfLibpq(url: string): URL {
  const address = new URL(url);
  const parameters = address.search.slice(1).split('&');
  address.search = parameters
    .filter((parameter) => !parameter.startsWith('uselibpqcompat='))
    .map((parameter) => (parameter === 'sslmode=no-verify' ? 'sslmode=require' : parameter))
    .join('&');
  return address;
}
