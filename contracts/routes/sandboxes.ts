import { z } from 'zod';
import { pageOf, PageQuery } from '../common.ts';
import { AddPreview, OpenPreview, Preview, PreviewLink } from '../previews.ts';
import { route } from '../route.ts';
import { Sandbox, SandboxAction, SandboxOperation, Snapshot } from '../sandboxes.ts';
import { AttachQuery, Terminal, TerminalSize } from '../terminals.ts';

export const sandboxes = {
  list: route('GET /sandboxes', {
    id: 'listSandboxes',
    summary: 'List the sandboxes that you can reach, your own first',
    returns: z.array(Sandbox),
  }),
  snapshots: route('GET /sandboxes/:id/snapshots', {
    id: 'listSnapshots',
    summary: "List a sandbox's snapshots",
    query: PageQuery,
    returns: pageOf(Snapshot),
  }),
  operate: route('POST /sandboxes/:id/operations', {
    id: 'operateSandbox',
    summary: 'Recycle or reset a sandbox, restore files, or add an upload',
    body: SandboxAction,
    status: 202,
    returns: SandboxOperation,
  }),
  operation: route('GET /sandbox-operations/:id', {
    id: 'getSandboxOperation',
    summary: 'See whether an operation of yours is done',
    returns: SandboxOperation,
  }),
};

/** Servers in a sandbox, as a browser sees them. */
export const previews = {
  list: route('GET /sandboxes/:id/previews', {
    id: 'listPreviews',
    summary: "List a sandbox's previews",
    returns: z.array(Preview),
  }),
  get: route('GET /previews/:id', {
    id: 'getPreview',
    summary: 'Get a preview',
    returns: Preview,
  }),
  add: route('POST /sandboxes/:id/previews', {
    id: 'addPreview',
    summary: 'Make a port of a sandbox a preview',
    body: AddPreview,
    status: 201,
    returns: Preview,
    repeatable: true,
  }),
  /** Whichever browser follows the link first sees the preview as you. */
  open: route('POST /previews/:id/links', {
    id: 'openPreview',
    summary: 'Get a link that lets one browser into a preview',
    body: OpenPreview,
    status: 201,
    returns: PreviewLink,
    repeatable: true,
  }),
  /** For a page that is on screen and asks for nothing. */
  keepAwake: route('POST /previews/:id/keep-awake', {
    id: 'keepPreviewAwake',
    summary: 'Count an open preview as a use of its sandbox',
    returns: Preview,
    repeatable: true,
  }),
  remove: route('DELETE /previews/:id', {
    id: 'removePreview',
    summary: "Close a preview's port to browsers",
  }),
};

/** Your own shells in a sandbox. One goes on while nobody is attached, until it is closed or the sandbox stops. */
export const terminals = {
  list: route('GET /sandboxes/:id/terminals', {
    id: 'listTerminals',
    summary: 'List your open terminals in a sandbox',
    returns: z.array(Terminal),
  }),
  get: route('GET /terminals/:id', {
    id: 'getTerminal',
    summary: 'Get an open terminal of yours',
    returns: Terminal,
  }),
  open: route('POST /sandboxes/:id/terminals', {
    id: 'openTerminal',
    summary: 'Start a shell in a sandbox',
    body: TerminalSize,
    status: 201,
    returns: Terminal,
  }),
  close: route('DELETE /terminals/:id', {
    id: 'closeTerminal',
    summary: 'End a shell, with all its jobs',
  }),
  attach: route('GET /terminals/:id/socket', {
    id: 'attachTerminal',
    summary: 'Attach to a terminal, over a WebSocket',
    description: 'Binary messages are keystrokes and output. docs/terminal.md lists the text messages.',
    query: AttachQuery,
    status: 101,
    returns: z.undefined().describe('The WebSocket is open'),
  }),
};
