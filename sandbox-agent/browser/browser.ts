import type { DevTools, BrowserGone } from './devtools.ts';
import { watchDownloads } from './downloads.ts';
import { launchChromium } from './launch.ts';
import { loadCookies } from './profile.ts';
import { Tab, type Visit } from './tab.ts';

interface Attached {
  sessionId: string;
  targetInfo: { targetId: string; openerId?: string };
}

/** Of one conversation, so that a page cannot fill the sandbox's memory with windows. */
const MAX_WINDOWS = 5;

/** One running Chromium, and whose each of its tabs is. */
export class Browser {
  readonly devtools: DevTools;
  readonly #tabs = new Map<string, Tab>();
  /** Sessions of the tabs that we have just asked for, by target. */
  readonly #unclaimed = new Map<string, string>();

  static async start(program: string): Promise<Browser> {
    const browser = new Browser(await launchChromium(program));
    const { devtools } = browser;
    const attach = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter: [{ type: 'page' }] };
    await Promise.all([
      devtools.send('Target.setAutoAttach', attach),
      watchDownloads(devtools, (frameId) => browser.#tabs.values().find(({ frames }) => frames.has(frameId))),
      loadCookies(devtools),
    ]);
    return browser;
  }

  private constructor(devtools: DevTools) {
    this.devtools = devtools;
    devtools.on<Attached>('Target.attachedToTarget', ({ sessionId, targetInfo: { targetId, openerId = '' } }) => {
      const visit = this.#tabs.get(openerId)?.visit;
      if (!visit) return void this.#unclaimed.set(targetId, sessionId);
      const tab = this.#adopt(visit, targetId, sessionId);
      if (visit.tabs.filter(({ gone }) => !gone).length > MAX_WINDOWS) tab.close();
      // It is blank until its address has loaded, and may be meant to stay so.
      else tab.requests.set('opening', performance.now());
    });
    devtools.on<{ sessionId: string }>('Target.detachedFromTarget', ({ sessionId }) => {
      this.#tabs
        .values()
        .find((tab) => tab.sessionId === sessionId)
        ?.close();
    });
  }

  get gone(): BrowserGone | undefined {
    return this.devtools.whyGone();
  }

  /** In a window of its own, since Chromium does not draw a tab that is behind another. */
  async openTab(visit: Visit): Promise<Tab> {
    const blank = { url: 'about:blank', newWindow: true };
    const { targetId } = await this.devtools.send<{ targetId: string }>('Target.createTarget', blank);
    const sessionId =
      this.#unclaimed.get(targetId) ??
      (await this.devtools.send<Attached>('Target.attachToTarget', { targetId, flatten: true })).sessionId;
    this.#unclaimed.delete(targetId);
    return this.#adopt(visit, targetId, sessionId);
  }

  #adopt(visit: Visit, targetId: string, sessionId: string): Tab {
    const tab = new Tab(this.devtools, visit, { targetId, sessionId });
    for (const [id, { gone }] of this.#tabs) if (gone) this.#tabs.delete(id);
    this.#tabs.set(targetId, tab);
    visit.tabs.push(tab);
    return tab;
  }
}
