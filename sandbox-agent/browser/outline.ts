/** A node of Chromium's accessibility tree, with the trees of its frames joined in. */
export interface PageNode {
  role: string;
  name: string;
  value?: string;
  properties: Record<string, unknown>;
  /** Of the DOM node behind it. */
  domId?: number;
  children: PageNode[];
}

const CONTROLS = new Set(
  `button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio searchbox slider
   spinbutton switch tab textbox treeitem ColorWell Date DateTime DisclosureTriangle InputTime`.split(/\s+/),
);
/** What is inside them only repeats their name or value. */
const CLOSED = new Set(['textbox', 'searchbox', 'spinbutton', 'slider', 'ColorWell', 'Date', 'DateTime', 'InputTime']);
/** They run on within a line of text. */
const INLINE = new Set(['strong', 'emphasis', 'code', 'mark', 'time', 'subscript', 'superscript', 'Abbr', 'none']);
/** They only begin a new line. */
const PLAIN = new Set(
  `generic paragraph rowgroup sectionheader sectionfooter LabelText Legend LayoutTable LayoutTableRow LayoutTableCell
   LineBreak MenuListPopup RootWebArea`.split(/\s+/),
);
const UNSEEN = new Set(['InlineTextBox', 'ListMarker']);
const CELLS = new Set(['cell', 'gridcell', 'columnheader', 'rowheader']);
const STATES = ['checked', 'pressed', 'selected', 'expanded', 'disabled', 'required', 'readonly', 'invalid', 'modal'];
const MAX_OPTIONS = 50;
const MAX_URL_LENGTH = 150;

/** Text that may run on, or a finished line with its depth. */
type Piece = string | { line: string; depth: number };
const BREAK = { line: '', depth: 0 };

export function isControl({ role, properties }: PageNode): boolean {
  return CONTROLS.has(role) || (properties.focusable === true && role !== 'RootWebArea' && role !== 'Iframe');
}

export function* walk(node: PageNode): Generator<PageNode> {
  yield node;
  if (!CLOSED.has(node.role)) for (const child of node.children) yield* walk(child);
}

/** A line for each control, landmark and run of text, indented as they nest. `refOf` names what can be acted on. */
export function renderOutline(root: PageNode, refOf: (domId: number) => string): string {
  const origin = URL.parse(String(root.properties.url))?.origin;

  function render(node: PageNode): Piece[] {
    const { role, name, children } = node;
    if (role === 'StaticText') return [name];
    if (UNSEEN.has(role) || (role === 'image' && !name)) return [];
    const options = children.find((child) => child.role === 'MenuListPopup');
    if (options) return [{ line: `${describe(node)} options: ${listOptions(options)}`, depth: 0 }];
    const inner = CLOSED.has(role) ? [] : children.flatMap(render);
    if (!isControl(node) && INLINE.has(role)) return inner;
    if (!isControl(node) && PLAIN.has(role)) return [BREAK, ...inner, BREAK];

    const lines = toLines(inner);
    const isText = !node.children.some((child) => walk(child).some(isControl));
    const said = lines.map(({ line }) => line).join(' ');
    if (role === 'row' && isText && !isControl(node)) {
      const cells = children
        .filter((cell) => CELLS.has(cell.role))
        .map((cell) => textOf(toLines(cell.children.flatMap(render))));
      return [{ line: `row: ${cells.join(' | ')}`, depth: 0 }];
    }
    const shown = CELLS.has(role) || role === 'row' ? { ...node, name: '' } : node;
    if (isText && squeeze(said) === squeeze(shown.name || (node.value ?? '')))
      return shown.name || isControl(node) ? [{ line: describe(shown), depth: 0 }] : [];
    if (lines.length === 1 && !shown.name) return [{ line: `${describe(shown)}: ${said}`, depth: 0 }];
    return [{ line: describe(shown), depth: 0 }, ...lines.map(({ line, depth }) => ({ line, depth: depth + 1 }))];
  }

  function describe(node: PageNode): string {
    const { role, name, value, properties, domId } = node;
    const states = STATES.filter((state) => ![undefined, false, 'false'].includes(properties[state] as boolean));
    const parts = [
      role === 'heading' ? `h${Number(properties.level ?? 2)}` : role,
      name && JSON.stringify(tidy(name)),
      isControl(node) && domId !== undefined && `[${refOf(domId)}]`,
      value && `= ${JSON.stringify(value)}`,
      ...states.map((state) => (properties[state] === 'mixed' ? `partly ${state}` : state)),
      role === 'link' && typeof properties.url === 'string' && shorten(properties.url, origin),
    ];
    return parts.filter(Boolean).join(' ');
  }

  return toLines(render(root))
    .map(({ line, depth }) => ' '.repeat(depth) + line)
    .join('\n');
}

function toLines(pieces: Piece[]): { line: string; depth: number }[] {
  const lines: { line: string; depth: number }[] = [];
  let running = '';
  for (const piece of [...pieces, BREAK]) {
    if (typeof piece === 'string') running += piece;
    else {
      lines.push({ line: tidy(running), depth: 0 }, piece);
      running = '';
    }
  }
  return lines.filter(({ line }) => line);
}

function listOptions(popup: PageNode): string {
  const names = [...walk(popup)].filter(({ role }) => role === 'option').map(({ name }) => tidy(name));
  const more = names.length > MAX_OPTIONS ? ` and ${names.length - MAX_OPTIONS} more` : '';
  return names.slice(0, MAX_OPTIONS).join(' | ') + more;
}

/** A long address is no use to read, and its link can still be clicked. */
function shorten(url: string, origin: string | undefined): string {
  const shown = url.startsWith(`${origin}/`) ? url.slice(origin?.length) : url;
  return shown.length > MAX_URL_LENGTH ? '' : shown;
}

export const tidy = (text: string): string => text.replaceAll(/\s+/g, ' ').trim();
const squeeze = (text: string): string => text.replaceAll(/\s+/g, '');
const textOf = (lines: { line: string }[]): string => lines.map(({ line }) => line).join(' ');
