import { unlessRejected } from './devtools.ts';
import type { PageNode } from './outline.ts';
import type { Tab } from './tab.ts';

interface AccessibilityNode {
  nodeId: string;
  ignored: boolean;
  role?: { value: string };
  name?: { value?: string };
  value?: { value?: string | number };
  properties?: { name: string; value: { value?: unknown } }[];
  childIds?: string[];
  backendDOMNodeId?: number;
}

const MAX_FRAMES = 20;
/** The outline is made by recursion. */
const MAX_DEPTH = 300;

/** What a screen reader would find on the page, in its frames and in its shadow trees. */
export function readTree(tab: Tab): Promise<PageNode> {
  let frames = 0;

  async function readFrame(frameId?: string): Promise<PageNode> {
    const { nodes } = await tab.send<{ nodes: AccessibilityNode[] }>('Accessibility.getFullAXTree', { frameId });
    const byId = new Map(nodes.map((node) => [node.nodeId, node]));
    const owners: PageNode[] = [];

    function convert(node: AccessibilityNode | undefined, depth: number): PageNode {
      const children = depth < MAX_DEPTH ? (node?.childIds ?? []).map((id) => convert(byId.get(id), depth + 1)) : [];
      if (!node || node.ignored) return { role: 'none', name: '', properties: {}, children };
      const converted = {
        role: node.role?.value ?? 'none',
        name: node.name?.value ?? '',
        value: node.value?.value?.toString(),
        properties: Object.fromEntries((node.properties ?? []).map(({ name, value }) => [name, value.value])),
        domId: node.backendDOMNodeId,
        children,
      };
      if (converted.role === 'Iframe' && frames++ < MAX_FRAMES) owners.push(converted);
      return converted;
    }

    const root = convert(nodes[0], 0);
    await Promise.all(owners.map((owner) => unlessRejected(fill(owner))));
    return root;
  }

  async function fill(owner: PageNode): Promise<void> {
    const { node } = await tab.send<{ node: { frameId?: string } }>('DOM.describeNode', { backendNodeId: owner.domId });
    if (node.frameId) owner.children = [await readFrame(node.frameId)];
  }

  return readFrame();
}
