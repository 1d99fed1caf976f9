import { Failure } from '../failure.ts';
import type { Tab } from './tab.ts';

const MODIFIERS: Record<string, number> = { alt: 1, control: 2, ctrl: 2, meta: 4, shift: 8 };
const SHIFT = 8;

const KEY_CODES: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Escape: 27,
  Space: 32,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Delete: 46,
};
const TYPES: Record<string, string> = { Enter: '\r', Space: ' ' };

/** Such as `Enter`, `/` or `Control+a`. */
export async function press(tab: Tab, combination: string): Promise<void> {
  const [wanted = '', ...held] = combination.split(/\+(?=.)/).reverse();
  const named = Object.keys(KEY_CODES).find((name) => name.toLowerCase() === wanted.toLowerCase());
  const bits = held.map((name) => MODIFIERS[name.toLowerCase()] ?? 0);
  if ((!named && wanted.length !== 1) || bits.includes(0)) {
    const keys = Object.keys(KEY_CODES).join(', ');
    throw new Failure('invalid', `There is no such key. Give one character or one of ${keys}, as in Shift+Tab.`);
  }
  const modifiers = bits.reduce((all, bit) => all | bit, 0);
  const isLetterOrDigit = /^[a-z\d]$/i.test(wanted);
  const key = {
    modifiers,
    key: named === 'Space' ? ' ' : (named ?? wanted),
    code: named ?? (isLetterOrDigit ? `${/\d/.test(wanted) ? 'Digit' : 'Key'}${wanted.toUpperCase()}` : ''),
    windowsVirtualKeyCode: named ? KEY_CODES[named] : isLetterOrDigit ? wanted.toUpperCase().charCodeAt(0) : 0,
  };
  const text = modifiers & ~SHIFT ? undefined : named ? TYPES[named] : wanted;
  await tab.send('Input.dispatchKeyEvent', { ...key, type: text ? 'keyDown' : 'rawKeyDown', text });
  await tab.send('Input.dispatchKeyEvent', { ...key, type: 'keyUp' });
}
