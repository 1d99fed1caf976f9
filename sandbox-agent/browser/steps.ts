import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserStep } from '../../contracts/browser-protocol.ts';
import { Failure } from '../failure.ts';
import { resolvePath } from '../files/paths.ts';
import { findLookAlike } from '../files/similar-names.ts';
import { unlessRejected } from './devtools.ts';
import { aimAt, callOn, findElement } from './elements.ts';
import { BEGIN_TYPING, READY_FOR_KEYS } from './in-page.ts';
import { press } from './keys.ts';
import { renderOutline, tidy } from './outline.ts';
import type { Tab } from './tab.ts';
import { readTree } from './tree.ts';

type Step = (tab: Tab, given: { target: string; text: string }, stop: AbortSignal) => Promise<void>;

const WAIT_SECONDS = 20;
const CHOOSER_SECONDS = 5;
const POLL_MS = 150;

const STEPS: Record<BrowserStep['action'], Step> = {
  click: (tab, { target }) => click(tab, target),

  async hover(tab, { target }) {
    const point = await aimAt(tab, await findElement(tab, target));
    await tab.send('Input.dispatchMouseEvent', { ...point, type: 'mouseMoved' });
  },

  async type(tab, { target, text }) {
    const { value: outcome } = await callOn(tab, await findElement(tab, target), BEGIN_TYPING, text);
    if (outcome === READY_FOR_KEYS) await (text ? tab.send('Input.insertText', { text }) : press(tab, 'Delete'));
    else if (outcome) throw new Failure('invalid', outcome);
  },

  async press(tab, { target, text }) {
    if (target) await tab.send('DOM.focus', { objectId: await findElement(tab, target) });
    await press(tab, text);
  },

  async upload(tab, { target, text }, stop) {
    const path = await findLookAlike(resolvePath(text));
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new Failure('not_found', `${path} is no file.`);
    tab.fileChooser = undefined;
    await click(tab, target);
    if (!(await until(() => tab.fileChooser !== undefined, CHOOSER_SECONDS, stop)))
      throw new Failure('invalid', 'Clicking it asked for no file.');
    await tab.send('DOM.setFileInputFiles', { files: [path], backendNodeId: tab.fileChooser });
  },

  async wait(tab, { text }, stop) {
    async function isShown(): Promise<boolean> {
      const tree = await unlessRejected(readTree(tab));
      const outline = tree && tidy(renderOutline(tree, () => ''));
      return outline?.toLowerCase().includes(tidy(text).toLowerCase()) ?? false;
    }
    if (!(await until(isShown, WAIT_SECONDS, stop)))
      throw new Failure('not_found', `The text did not appear within ${WAIT_SECONDS} s.`);
  },

  async back(tab) {
    const history = await tab.send<{ currentIndex: number; entries: { id: number; url: string }[] }>(
      'Page.getNavigationHistory',
    );
    const earlier = history.entries[history.currentIndex - 1];
    if (earlier && earlier.url !== 'about:blank')
      await tab.send('Page.navigateToHistoryEntry', { entryId: earlier.id });
    else if (tab !== tab.visit.tabs[0]) tab.close();
    else throw new Failure('invalid', 'There is no earlier page.');
  },
};

export function takeStep(tab: Tab, { action, target = '', text = '' }: BrowserStep, stop: AbortSignal): Promise<void> {
  return STEPS[action](tab, { target, text }, stop);
}

async function click(tab: Tab, target: string): Promise<void> {
  const point = await aimAt(tab, await findElement(tab, target));
  await tab.send('Input.dispatchMouseEvent', { ...point, type: 'mouseMoved' });
  for (const type of ['mousePressed', 'mouseReleased'])
    await tab.send('Input.dispatchMouseEvent', { ...point, type, button: 'left', clickCount: 1 });
}

async function until(holds: () => boolean | Promise<boolean>, seconds: number, stop: AbortSignal): Promise<boolean> {
  const deadline = performance.now() + seconds * 1000;
  while (!(await holds())) {
    if (stop.aborted || performance.now() > deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}
