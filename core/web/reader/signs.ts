import { truncate } from '../../platform/text.ts';
import { FORMULA, type PageNode } from './dom.ts';

/** The element that says the same as a style. */
const LOOKS = { del: 'line-through', sup: 'vertical-align:super', sub: 'vertical-align:sub' };
const COUNTING = { a: 'lower-alpha', A: 'upper-alpha', i: 'lower-roman', I: 'upper-roman' };
const CLASS_SELECTOR = /^\w{0,20}\.([\w-]{1,200})$/;
const ROMAN = { c: 100, xc: 90, l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 };
const UNSAID = new Set(['hidden', 'password', 'submit', 'reset', 'button', 'image', 'search']);

/** Puts into the text what a page says only by a style or a form: a struck price, a tick, the letter of a clause. */
export function spellOut(document: PageNode): void {
  const classes = looksByClass(document);
  for (const element of document.querySelectorAll('span, font, b, strong, em, i, p, td, li, div')) {
    const names = element.getAttribute('class')?.split(/\s+/) ?? [];
    const style = styleOf(element) + names.map((name) => classes.get(name) ?? '').join();
    for (const [tag, look] of Object.entries(LOOKS)) {
      if (!style.includes(look) || element.closest(FORMULA) || element.querySelector('p, div, table, li')) continue;
      if (tag !== 'del' && !['SPAN', 'FONT'].includes(element.nodeName)) continue;
      const marked = element.ownerDocument.createElement(tag);
      for (const child of element.childNodes) marked.append(child);
      element.append(marked);
    }
  }
  for (const field of document.querySelectorAll('input, select')) field.replaceWith(valueOf(field));
  for (const list of document.querySelectorAll('ol')) letterItems(list);
}

const squeezed = (css: string): string => css.toLowerCase().replaceAll(/\s/g, '');
const styleOf = (element: PageNode): string => squeezed(element.getAttribute('style') ?? '');

/** Of the page's own style sheets, the rules for one class. Linked ones are not fetched. */
function looksByClass(document: PageNode): Map<string, string> {
  const classes = new Map([['line-through', LOOKS.del]]);
  for (const rule of document.querySelectorAll('style').flatMap(({ textContent }) => textContent.split('}'))) {
    const [selectors = '', declared = ''] = rule.split('{').slice(-2);
    const looks = Object.values(LOOKS).filter((look) => squeezed(declared).includes(look));
    for (const selector of looks.length > 0 ? selectors.split(',') : []) {
      const name = CLASS_SELECTOR.exec(selector.trim())?.[1];
      if (name) classes.set(name, looks.join());
    }
  }
  return classes;
}

function valueOf(field: PageNode): string {
  if (field.nodeName === 'SELECT') {
    const named = (options: PageNode[]) => options.map(({ textContent }) => textContent.trim()).join(', ');
    const options = field.querySelectorAll('option');
    const chosen = named(field.querySelectorAll('option[selected]')) || named(options.slice(0, 1));
    return chosen && ` ${chosen} (chosen from: ${truncate(named(options), 200)}) `;
  }
  const type = field.getAttribute('type')?.toLowerCase() ?? '';
  // Themes use boxes that are never seen to open their menus.
  if (UNSAID.has(type) || field.hasAttribute('hidden') || field.getAttribute('class')?.includes('toggle')) return '';
  if (type === 'checkbox' || type === 'radio') return field.hasAttribute('checked') ? ' ☒ ' : ' ☐ ';
  return ` ${field.getAttribute('value') ?? ''} `;
}

/** Markdown would number them, and "see c" would then point to nothing. */
function letterItems(list: PageNode): void {
  const [type] =
    Object.entries(COUNTING).find(
      ([key, style]) => list.getAttribute('type') === key || styleOf(list).includes(style),
    ) ?? [];
  if (!type) return;
  const lettered = list.ownerDocument.createElement('ul');
  let number = Number(list.getAttribute('start') ?? 1) - 1;
  for (const child of list.childNodes) {
    if (child.nodeName === 'LI') {
      number = Number(child.getAttribute('value') ?? number + 1);
      const label = numeral(number, type.toLowerCase() === 'i');
      child.prepend(`${type === type.toUpperCase() ? label.toUpperCase() : label}) `);
    }
    lettered.append(child);
  }
  list.replaceWith(lettered);
}

function numeral(number: number, isRoman: boolean): string {
  if (!Number.isInteger(number) || number < 1 || number >= 400) return String(number);
  if (!isRoman)
    return (number > 26 ? numeral(Math.floor((number - 1) / 26), false) : '') + (((number - 1) % 26) + 10).toString(36);
  const [letters, value] = Object.entries(ROMAN).find(([, size]) => size <= number) ?? ['i', 1];
  return letters + (number > value ? numeral(number - value, true) : '');
}
