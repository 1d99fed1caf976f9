import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { AGENT_FOLDER } from '../../contracts/sandbox-protocol-constants.ts';
import { killSession } from '../commands/processes.ts';
import { Failure } from '../failure.ts';

/** Outside /workspace: it would add some 700 MB to every sandbox's snapshots, and never be updated. */
const OWN_FOLDER = '/tmp/.perdure-chromium';
const OWN = `${OWN_FOLDER}/usr/lib/chromium/chromium`;
/** The programs themselves. What is on PATH is a script that needs the host's /etc, or on Ubuntu a snap. */
const SYSTEM = [
  '/usr/lib/chromium/chromium',
  '/usr/lib64/chromium-browser/chromium-browser',
  '/usr/lib64/chromium/chrome',
];
const INSTALL_MS = 20 * 60_000;

export interface Installing {
  environment: Record<string, string>;
  stop: AbortSignal;
  onOutput: (text: string) => void;
}

/** The path of the Chromium that is named, or of the system's, or else of Debian's, which is fetched on first need. */
export async function ensureChromium({ environment, stop, onOutput }: Installing): Promise<string> {
  const named = environment.PERDURE_CHROMIUM;
  if (named && named !== 'debian') return named;
  const found = [...(named ? [] : SYSTEM), OWN].find((path) => existsSync(path));
  if (found) return found;

  const installer = spawn(`${AGENT_FOLDER}/bin/install-program`, ['--debian', '--into', OWN_FOLDER, 'chromium'], {
    env: { ...process.env, ...environment },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  let said = '';
  for (const output of [installer.stdout, installer.stderr]) {
    output.setEncoding('utf8').on('data', (text: string) => {
      said = (said + text).slice(-1500);
      onOutput(text);
    });
  }
  function kill(): void {
    if (installer.pid) killSession(installer.pid);
  }
  const timer = setTimeout(kill, INSTALL_MS);
  stop.addEventListener('abort', kill);
  await once(installer, 'close').finally(() => {
    clearTimeout(timer);
    stop.removeEventListener('abort', kill);
  });
  if (installer.exitCode === 0) return OWN;
  const cut = installer.signalCode ? '\nIt was stopped, ran out of memory or took too long.' : '';
  throw new Failure('invalid', `There is no browser yet, and installing Chromium failed:\n${said.trim()}${cut}`);
}
