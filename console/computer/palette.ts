import type { ITheme } from '@xterm/xterm';

// The console's own colours, as literals because xterm.js computes with them.

export const LIGHT: ITheme = {
  background: '#fcfbf8',
  foreground: '#1d2220',
  cursor: '#16655a',
  cursorAccent: '#fcfbf8',
  selectionBackground: '#16655a3d',
  black: '#1d2220',
  red: '#a8322a',
  green: '#24683a',
  yellow: '#80530a',
  blue: '#2456a6',
  magenta: '#873b8f',
  cyan: '#16655a',
  white: '#d2cdc0',
};

export const DARK: ITheme = {
  background: '#181b1a',
  foreground: '#e9e8e2',
  cursor: '#74c9b5',
  cursorAccent: '#181b1a',
  selectionBackground: '#74c9b53d',
  black: '#292e2c',
  red: '#f29a8e',
  green: '#86cf98',
  yellow: '#e3b866',
  blue: '#8fb6f0',
  magenta: '#d6a0dc',
  cyan: '#74c9b5',
  white: '#bcc0ba',
};
