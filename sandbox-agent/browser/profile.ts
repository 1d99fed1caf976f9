import {
  existsSync,
  globSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt } from '../../contracts/attempt.ts';
import { PACKAGES } from '../../contracts/sandbox-protocol-constants.ts';
import { unlessRejected, type DevTools } from './devtools.ts';

// Chromium's own folder is mostly caches, so it lies in /tmp. What keeps a site's sign-in and data lies in /workspace.

export const BROWSER_HOME = '/tmp/.perdure-browser';
export const PROFILE = `${BROWSER_HOME}/profile`;
const KEPT = `${PACKAGES}/browser`;
const COOKIES = `${KEPT}/cookies.json`;
const KEPT_FOLDERS = ['Local Storage', 'IndexedDB'];

/** Chromium writes local storage a second after a page has changed it, and later on a busy machine. */
const STORED_MS = { usual: 1100, latest: 4000 };

/** Each would ask a server of Google's, or show a bubble that nobody answers. */
const PREFERENCES = {
  alternate_error_pages: { enabled: false },
  autofill: { credit_card_enabled: false, profile_enabled: false },
  browser: { enable_spellchecking: false },
  credentials_enable_service: false,
  net: { network_prediction_options: 2 },
  plugins: { always_open_pdf_externally: true },
  profile: { password_manager_leak_detection: false, default_content_setting_values: { automatic_downloads: 1 } },
  safebrowsing: { enabled: false },
  search: { suggest_enabled: false },
  signin: { allowed: false, allowed_on_next_startup: false },
  translate: { enabled: false },
};

interface Cookie {
  session: boolean;
  expires?: number;
}

let storageChangedAt = 0;

/** Anew for each start, so that nothing of a crash, or of files that were reset since, is left in it. */
export function prepareProfile(): void {
  const folder = join(PROFILE, 'Default');
  rmSync(PROFILE, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'Preferences'), JSON.stringify(PREFERENCES));
  for (const name of KEPT_FOLDERS) {
    mkdirSync(join(KEPT, name), { recursive: true });
    symlinkSync(join(KEPT, name), join(folder, name));
  }
}

/** Whether what the browser keeps has been deleted under it, as a reset of the sandbox does. */
export function isProfileGone(): boolean {
  return !existsSync(KEPT);
}

/** One at a time, since Chromium refuses a whole list for one that it no longer takes. */
export async function loadCookies(devtools: DevTools): Promise<void> {
  const cookies = readCookies().map(({ session, expires, ...rest }) => (session ? rest : { ...rest, expires }));
  await Promise.all(cookies.map((one) => unlessRejected(devtools.send('Storage.setCookies', { cookies: [one] }))));
}

/** Chromium writes its own file only every 30 s, later than the snapshot, and leaves a session's cookies out. */
export async function saveCookies(devtools: DevTools): Promise<void> {
  const { cookies } = await devtools.send<{ cookies: Cookie[] }>('Storage.getCookies');
  const json = JSON.stringify(cookies);
  if (isProfileGone() || json === JSON.stringify(readCookies())) return;
  writeFileSync(`${COOKIES}.new`, json, { mode: 0o600 });
  renameSync(`${COOKIES}.new`, COOKIES);
}

export function noteStorageChange(): void {
  storageChangedAt = Date.now();
}

/** A snapshot waits for this, so the call that made the change need not. */
export async function untilStorageWritten(): Promise<void> {
  const since = storageChangedAt;
  const isWritten = (): boolean =>
    globSync(`${KEPT}/Local Storage/**`).some(
      (path) => (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= since,
    );
  const isWithin = (ms: number): boolean => Date.now() < since + ms;
  while (isWithin(STORED_MS.usual) || (isWithin(STORED_MS.latest) && !isWritten())) await sleep(50);
}

function readCookies(): Cookie[] {
  return attempt(() => (JSON.parse(readFileSync(COOKIES, 'utf8')) as Cookie[]).filter(Boolean)) ?? [];
}
