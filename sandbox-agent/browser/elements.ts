import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../failure.ts';
import { unlessRejected } from './devtools.ts';
import { FIND_CLICKABLE, FIND_OBSTACLE } from './in-page.ts';
import { isControl, tidy, walk } from './outline.ts';
import type { Tab } from './tab.ts';
import { readTree } from './tree.ts';

interface Returned<Value> {
  result: { value?: Value; objectId?: string };
  exceptionDetails?: { exception?: { description?: string } };
}

/** For an element to appear, or to come clear of an animation. */
const PATIENCE_MS = 3000;
const RETRY_MS = 100;

export function refOf(tab: Tab, domId: number): string {
  const ref = tab.refs.get(domId) ?? `e${++tab.visit.lastRef}`;
  tab.refs.set(domId, ref);
  return ref;
}

/** A handle on the element that a ref or a name stands for. */
export async function findElement(tab: Tab, target: string): Promise<string> {
  const ref = /^\[?(e\d+)\]?$/.exec(target)?.[1];
  const backendNodeId = ref ? tab.refs.entries().find(([, known]) => known === ref)?.[0] : await findNamed(tab, target);
  const resolving = backendNodeId && tab.send<{ object: { objectId: string } }>('DOM.resolveNode', { backendNodeId });
  const found = resolving && (await unlessRejected(resolving));
  if (!found) throw new Failure('not_found', 'There is no such element on the page as it is now.');
  return found.object.objectId;
}

/** Controls come first. Plain text will do for what reacts to a click without saying so. */
async function findNamed(tab: Tab, name: string): Promise<number | undefined> {
  for (const deadline = performance.now() + PATIENCE_MS; performance.now() < deadline; await sleep(RETRY_MS)) {
    const named = [...walk(await readTree(tab))].filter(
      (node) => node.role !== 'RootWebArea' && tidy(node.name).toLowerCase() === tidy(name).toLowerCase(),
    );
    const best = [named.filter(isControl), named.filter(({ role }) => role === 'StaticText'), named];
    const ids = best.find((nodes) => nodes.length > 0)?.flatMap(({ domId }) => domId ?? []) ?? [];
    if (ids.length === 1) return ids[0];
    const refs = ids.slice(0, 10).map((id) => refOf(tab, id));
    if (ids.length > 1)
      throw new Failure('invalid', `${ids.length} elements have that name. In order: ${refs.join(', ')}.`);
  }
  return undefined;
}

export async function callOn(
  tab: Tab,
  objectId: string,
  code: string,
  text?: string,
): Promise<Returned<string>['result']> {
  const call = { objectId, functionDeclaration: code, arguments: [{ value: text }] };
  const { result, exceptionDetails } = await tab.send<Returned<string>>('Runtime.callFunctionOn', call);
  if (exceptionDetails) throw new Failure('invalid', `The page objected: ${exceptionDetails.exception?.description}`);
  return result;
}

/** Scrolls to the element, and gives the point at which a mouse would hit it. */
export async function aimAt(tab: Tab, element: string): Promise<{ x: number; y: number }> {
  const { objectId = element } = await callOn(tab, element, FIND_CLICKABLE);
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    await unlessRejected(tab.send('DOM.scrollIntoViewIfNeeded', { objectId }));
    const { value: obstacle } = await callOn(tab, objectId, FIND_OBSTACLE);
    if (!obstacle) break;
    if (performance.now() > deadline) throw new Failure('conflict', obstacle);
    await sleep(RETRY_MS);
  }
  const { quads } = await tab.send<{ quads: number[][] }>('DOM.getContentQuads', { objectId });
  const corners = quads.map(([left = 0, top = 0, , , right = 0, bottom = 0]) => ({ left, top, right, bottom }));
  const box = corners.find(({ left, top, right, bottom }) => left !== right && top !== bottom);
  if (!box) throw new Failure('conflict', 'It is not visible.');
  return { x: (box.left + box.right) / 2, y: (box.top + box.bottom) / 2 };
}
