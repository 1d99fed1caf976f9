/** What we use of linkedom's nodes. Its own types are the browser's, which the server is not compiled with. */
export interface PageNode {
  nodeName: string;
  textContent: string;
  childNodes: PageNode[];
  getAttribute(name: string): string | null;
  hasAttribute(name: string): boolean;
  querySelector(selector: string): PageNode | null;
  querySelectorAll(selector: string): PageNode[];
  closest(selector: string): PageNode | null;
  replaceWith(content: string | PageNode): void;
  append(...nodes: PageNode[]): void;
  prepend(text: string): void;
  ownerDocument: { createElement(name: string): PageNode };
}

export const FORMULA = 'math, .katex, .MathJax, mjx-container';

const ICON_PIXELS = 33;

export function isIcon(element: PageNode): boolean {
  const sides = ['width', 'height'].map((side) => element.getAttribute(side) ?? '');
  return sides.some((length) => !length.endsWith('%') && Number.parseFloat(length) < ICON_PIXELS);
}
