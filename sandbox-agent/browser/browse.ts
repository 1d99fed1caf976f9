import type { BrowserRequest, BrowserResult, BrowserStep } from '../../contracts/browser-protocol.ts';
import { OUTLINE_LENGTH } from '../../contracts/sandbox-protocol-constants.ts';
import { Failure } from '../failure.ts';
import { BrowserGone, Rejected, unlessRejected } from './devtools.ts';
import { refOf } from './elements.ts';
import { currentTab, navigate, settle } from './navigate.ts';
import { renderOutline } from './outline.ts';
import { takeStep } from './steps.ts';
import type { Tab, Visit } from './tab.ts';
import { readTree } from './tree.ts';

/** Does what one call asks in a conversation's tab. A step that fails ends the steps, and the page is still described. */
export async function browse(visit: Visit, request: BrowserRequest, stop: AbortSignal): Promise<BrowserResult> {
  const { url, steps = [], screenshot } = request;
  if (url) await navigate(await liveTab(visit), url, stop);
  await settle(visit, stop);
  const problem = await takeSteps(visit, steps, stop);

  // A page can go on to another by itself while it is being read.
  const read = async (): Promise<Described> => describe(await liveTab(visit), screenshot);
  let described = await unlessRejected(read());
  if (!described) {
    await settle(visit, stop);
    described = await read();
  }
  if (visit.tabs.length > 1) visit.tell('This is a window that the page opened. Go back to close it.');
  return { ...described, events: visit.takeEvents(), problem: problem?.slice(0, 1000) };
}

async function liveTab(visit: Visit): Promise<Tab> {
  const tab = currentTab(visit);
  if (!tab) throw new Failure('invalid', 'No page is open. Open one with browser_read and a url.');
  await tab.ready;
  if (tab.gone) throw tab.gone;
  return tab;
}

async function takeSteps(visit: Visit, steps: BrowserStep[], stop: AbortSignal): Promise<string | undefined> {
  for (const [index, step] of steps.entries()) {
    const name = `Step ${index + 1} (${[step.action, step.target].filter(Boolean).join(' ')})`;
    if (stop.aborted) return `${name} was not taken: the call was stopped.`;
    const tab = await liveTab(visit);
    try {
      await takeStep(tab, step, stop);
    } catch (error) {
      // A click may close the very window that it is in.
      const hasClosed = error instanceof BrowserGone && currentTab(visit)?.gone === undefined;
      if (error instanceof BrowserGone ? !hasClosed : !(error instanceof Failure || error instanceof Rejected))
        throw error;
      const rest = index + 1 < steps.length ? ' The steps after it were not taken.' : '';
      if (!hasClosed) return `${name} failed. ${(error as Error).message}${rest}`;
    }
    await settle(visit, stop);
  }
  return undefined;
}

type Described = Omit<BrowserResult, 'events' | 'problem'>;

async function describe(tab: Tab, withScreenshot = false): Promise<Described> {
  const [tree, { currentIndex, entries }, picture] = await Promise.all([
    readTree(tab),
    tab.send<{ currentIndex: number; entries: { url: string }[] }>('Page.getNavigationHistory'),
    withScreenshot ? tab.send<{ data: string }>('Page.captureScreenshot', { format: 'jpeg', quality: 80 }) : undefined,
  ]);
  const whole = renderOutline(tree, (domId) => refOf(tab, domId));
  if (whole.length > OUTLINE_LENGTH) tab.visit.tell(`The outline is cut after ${OUTLINE_LENGTH} characters.`);
  const outline = whole.slice(0, OUTLINE_LENGTH);
  const changedAt = firstChange(tab.lastOutline, outline);
  tab.lastOutline = outline;
  const url = (entries[currentIndex]?.url ?? '').slice(0, 4000);
  return { url, title: tree.name.slice(0, 1000), outline, changedAt, screenshot: picture?.data };
}

/** The start of the first line that differs, or 0 if none does. */
function firstChange(before: string, after: string): number {
  if (before === after) return 0;
  let same = 0;
  while (before[same] === after[same]) same++;
  return after.lastIndexOf('\n', same - 1) + 1;
}
