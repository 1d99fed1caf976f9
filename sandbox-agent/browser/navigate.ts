import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../failure.ts';
import { unlessRejected } from './devtools.ts';
import type { Tab, Visit } from './tab.ts';

const LOAD_SECONDS = 30;
const DOWNLOAD_SECONDS = 60;
/** A request that takes longer is likely a long poll. */
const REQUEST_MS = 4000;
/** For a page that never stops asking for more. */
const BUSY_MS = 6000;
const QUIET_MS = 60;
const POLL_MS = 10;

const CAUSES: [RegExp, (url: URL) => string][] = [
  [
    /CONNECTION_REFUSED/,
    ({ port, protocol }) => `nothing listens on port ${port || (protocol === 'https:' ? 443 : 80)} in the sandbox`,
  ],
  [/TUNNEL_CONNECTION_FAILED/, ({ host }) => `the network rules refuse ${host}, or it cannot be reached`],
  [/CERT_/, ({ host }) => `the certificate of ${host} is not trusted`],
  [/FILE_NOT_FOUND/, () => 'there is no such file'],
  [/UNSAFE_PORT/, ({ port }) => `Chromium refuses port ${port}. Serve it on another`],
];

export async function navigate(tab: Tab, url: string, stop: AbortSignal): Promise<void> {
  if (stop.aborted) return;
  const giveUp = (): void => void tab.send('Page.stopLoading').catch(() => {});
  const timer = setTimeout(giveUp, LOAD_SECONDS * 1000);
  stop.addEventListener('abort', giveUp);
  const { errorText, isDownload } = await tab
    .send<{ errorText?: string; isDownload?: boolean }>('Page.navigate', { url })
    .finally(() => clearTimeout(timer));
  // An error status with no body is told as any other is.
  if (!errorText || isDownload || errorText.includes('HTTP_RESPONSE_CODE_FAILURE')) return;
  const cause = errorText.includes('ABORTED')
    ? `it gave no page within ${LOAD_SECONDS} s, or the call was stopped`
    : (CAUSES.find(([code]) => code.test(errorText))?.[1](new URL(url)) ?? 'the connection failed');
  throw new Failure('invalid', `Cannot open ${url}: ${cause} (${errorText}).`);
}

/** The tab in use. A window that has closed gives way to the one that opened it. */
export function currentTab({ tabs }: Visit): Tab | undefined {
  while (tabs.length > 1 && tabs.at(-1)?.gone) tabs.pop();
  return tabs.at(-1);
}

/** Waits until the page has loaded, its scripts have their answers, and its downloads are whole. */
export async function settle(visit: Visit, stop: AbortSignal): Promise<void> {
  const began = performance.now();
  let loadedAt = began;
  for (let tab = currentTab(visit); tab && !tab.gone && !stop.aborted; tab = currentTab(visit)) {
    const now = performance.now();
    if (tab.isLoading || visit.downloads.size > 0) loadedAt = now;
    if (tab.isLoading && now - began > LOAD_SECONDS * 1000) {
      // Until then, Chromium answers nothing about a page that is being left.
      await unlessRejected(tab.send('Page.stopLoading'));
      tab.isLoading = false;
      return visit.tell(`Loading was stopped after ${LOAD_SECONDS} s.`);
    }
    if (visit.downloads.size > 0 && now - began > DOWNLOAD_SECONDS * 1000)
      return visit.tell('A download is still under way. Read the page again later.');
    const isAsking = tab.requests.values().some((since) => now - since < REQUEST_MS);
    const isQuiet = !isAsking && now - Math.max(tab.lastActivity, began) > QUIET_MS;
    const isLoaded = !tab.isLoading && visit.downloads.size === 0;
    if (isLoaded && (now - loadedAt > BUSY_MS || (isQuiet && (await staysQuiet(tab))))) return;
    await sleep(POLL_MS);
  }
}

/** On a busy machine the quiet may be only a page that has not had its turn. Its answer comes after its events. */
async function staysQuiet(tab: Tab): Promise<boolean> {
  const [before, asked] = [new Set(tab.requests.keys()), tab.lastActivity];
  const turn = { expression: 'new Promise((done) => setTimeout(done))', awaitPromise: true };
  await tab.send('Runtime.evaluate', turn).catch(() => {});
  const isUnchanged = tab.lastActivity === asked && tab.requests.keys().every((id) => before.has(id));
  return isUnchanged && !tab.isLoading && tab === currentTab(tab.visit) && tab.visit.downloads.size === 0;
}
