import { spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { AGENT_FOLDER } from '../../contracts/sandbox-protocol-constants.ts';
import { killSession } from '../commands/processes.ts';
import { DevTools } from './devtools.ts';
import { FLAGS } from './flags.ts';
import { BROWSER_HOME, prepareProfile, PROFILE } from './profile.ts';
import { trustAuthorities } from './trust.ts';

const LAST_WORDS_MS = 200;

/** Ending the connection ends the browser, and the reverse. */
export async function launchChromium(program: string): Promise<DevTools> {
  prepareProfile();
  await trustAuthorities(BROWSER_HOME);
  const options = [...FLAGS, `--user-data-dir=${PROFILE}`, '--remote-debugging-pipe', '--no-startup-window'];
  const { PATH, LANG, XDG_CACHE_HOME } = process.env;
  const chromium = spawn(program, options, {
    env: { PATH, LANG, XDG_CACHE_HOME, HOME: BROWSER_HOME, FONTCONFIG_FILE: `${AGENT_FOLDER}/fonts.conf` },
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    detached: true,
  });
  const devtools = new DevTools(chromium.stdio[3] as Writable, chromium.stdio[4] as Readable);
  let complaints = '';
  chromium.stderr?.setEncoding('utf8').on('data', (text: string) => (complaints = (complaints + text).slice(-4000)));
  chromium.on('error', (error) => devtools.end(`The browser could not be started: ${error.message}.`));
  chromium.on('exit', (code, signal) => {
    const end = (): void => devtools.end(describeDeath(code, signal, complaints));
    if (signal === 'SIGKILL') end();
    else setTimeout(end, LAST_WORDS_MS);
  });
  devtools.on('gone', () => chromium.pid && killSession(chromium.pid));
  return devtools;
}

function describeDeath(code: number | null, signal: string | null, complaints: string): string {
  if (signal === 'SIGKILL')
    return 'The browser died: it was killed, by a command or because the sandbox ran out of memory or processes.';
  const fatal = complaints.split('\n').findLast((line) => /FATAL|error while loading/.test(line));
  const how = signal ? `it ended with ${signal}` : code === 0 ? 'a command closed it' : `it ended with code ${code}`;
  return `The browser died: ${how}.${fatal ? ` Its last words: ${fatal.slice(0, 300)}` : ''}`;
}
