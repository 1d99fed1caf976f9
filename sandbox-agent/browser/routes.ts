import { PassThrough } from 'node:stream';
import type { BrowserEvent, BrowserRequest, BrowserResult } from '../../contracts/browser-protocol.ts';
import { describeFailure, Failure, toFailure } from '../failure.ts';
import type { Journal } from '../journal.ts';
import type { Routes } from '../server.ts';
import { browse } from './browse.ts';
import { Browser } from './browser.ts';
import { BrowserGone } from './devtools.ts';
import { ensureChromium, type Installing } from './install.ts';
import { isProfileGone, saveCookies } from './profile.ts';
import { Visit } from './tab.ts';

const MAX_VISITS = 8;
const IDLE_MINUTES = 30;

/** A sandbox has one browser, started on first need, in which each conversation has a tab. */
export function browserRoutes(journal: Journal, beforeEach: () => void): Routes {
  /** The least recently used first. */
  const visits = new Map<string, Visit>();
  let browser: Browser | undefined;
  let starting: Promise<Browser> | undefined;
  let idle: NodeJS.Timeout | undefined;

  function visitOf(conversationId: string): Visit {
    const visit = visits.get(conversationId) ?? new Visit();
    visits.delete(conversationId);
    for (const [id, old] of visits) {
      if (visits.size < MAX_VISITS || old.isBusy) continue;
      for (const tab of old.tabs) tab.close();
      visits.delete(id);
    }
    visits.set(conversationId, visit);
    return visit;
  }

  function ensureBrowser(installing: Installing): Promise<Browser> {
    if (browser && !browser.gone) return Promise.resolve(browser);
    return (starting ??= ensureChromium(installing)
      .then(async (program) => (browser = await Browser.start(program)))
      .finally(() => (starting = undefined)));
  }

  /** An address is opened in the conversation's first tab, or in a new one if that is gone. */
  async function prepareTab(visit: Visit, installing: Installing): Promise<void> {
    const [first, ...windows] = visit.tabs;
    for (const window of windows) window.close();
    if (first && !first.gone) return;
    if (first?.gone) visit.tell(`${first.gone.message} This is a new page.`);
    visit.tabs = [];
    await (await ensureBrowser(installing)).openTab(visit);
  }

  function closeWhenIdle(): void {
    clearTimeout(idle);
    if (visits.values().some(({ isBusy }) => isBusy)) return;
    const close = (): void => browser?.devtools.end(`The browser was closed after ${IDLE_MINUTES} minutes unused.`);
    idle = setTimeout(close, IDLE_MINUTES * 60_000);
  }

  async function run(request: BrowserRequest, installing: Installing): Promise<BrowserResult> {
    if (installing.stop.aborted) throw new Failure('conflict', 'The call was stopped before it did anything.');
    beforeEach();
    if (isProfileGone()) browser?.devtools.end('The browser was closed, because its profile was deleted.');
    const visit = visitOf(request.conversationId);
    [visit.isBusy, visit.accept] = [true, request.accept ?? false];
    closeWhenIdle();
    try {
      if (request.url) await prepareTab(visit, installing);
      return await browse(visit, request, installing.stop);
    } catch (error) {
      visit.takeEvents();
      if (!(error instanceof BrowserGone) || visit.tabs.length === 0) throw toFailure(error, 'use the browser');
      visit.tabs = [];
      const advice = 'What was entered on the page is lost, and cookies are kept. Open its address again to go on.';
      throw new Failure('conflict', `${error.message} ${advice}`);
    } finally {
      if (browser) await saveCookies(browser.devtools).catch(() => {});
      [visit.isBusy, visit.accept] = [false, false];
      closeWhenIdle();
    }
  }

  /** Starts the call or attaches to it, so that no click is made twice. */
  function attach(request: BrowserRequest): PassThrough {
    const events = new PassThrough();
    function send(event: BrowserEvent): void {
      if (!events.destroyed) events.write(`${JSON.stringify(event)}\n`);
    }
    const { callId, environment } = request;
    void journal
      .once(callId, (stop) => run(request, { environment, stop, onOutput: (output) => send({ output }) }))
      .then(
        (result) => send({ result }),
        (error) => send({ failure: describeFailure(error) }),
      )
      .finally(() => events.end());
    return events;
  }

  return { 'POST /browser': async (request) => attach(await request.json<BrowserRequest>()) };
}
