import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import type { BrowserResult } from '../../contracts/browser-protocol.ts';
import { Refusal } from '../platform/errors.ts';
import { storable } from '../platform/text.ts';
import { withNotes } from '../tools/notes.ts';
import { defineTool, type ToolResult } from '../tools/tool.ts';
import { endOfPart, MIN_PART_BYTES } from './parts.ts';
import { disarm, markUntrusted } from './untrusted.ts';

// Two tools, so that a policy can let the agent look and make it ask before it acts.

/** Pages are read after every step, so a part is smaller than other results may be. */
const PART_BYTES = 12_000;
const OWN_SERVER = /^(localhost|127\.0\.0\.1|0\.0\.0\.0|sandbox)([:/]|$)/;

const NEEDS = {
  click: ['target'],
  type: ['target', 'text'],
  press: ['text'],
  hover: ['target'],
  upload: ['target', 'text'],
  wait: ['text'],
  back: [],
} as const;

const Step = z
  .object({
    action: z.enum(['click', 'type', 'press', 'hover', 'upload', 'wait', 'back']),
    target: z.string().trim().min(1).max(300).optional().describe('A ref such as e3, or the exact name.'),
    text: z.string().max(50_000).optional().describe('To type, choose or wait for; a key; a path to upload.'),
  })
  .superRefine((step, context) => {
    for (const field of NEEDS[step.action]) {
      if (step[field] === undefined) context.addIssue({ code: 'custom', message: `${step.action} needs ${field}.` });
    }
  });

export const browserRead = defineTool({
  name: 'browser_read',
  description:
    'Open a page in Chromium in your sandbox, or read the open one again, as an outline. For pages that need scripts or input, and for your own servers and HTML files.',
  input: z.object({
    url: z.string().trim().min(1).max(4000).optional(),
    offset: z.int().min(0).optional(),
    screenshot: z.boolean().optional().describe('The person sees it too.'),
  }),
  effect: 'sandbox',
  writtenBy: 'strangers',
  title: ({ url, screenshot }) => (url ? `Open ${url}` : screenshot ? 'Take a screenshot' : 'Read the page'),
  async run({ url, offset = 0, screenshot }, { sandbox, run: { conversationId }, room }) {
    const page = await sandbox.browse({ conversationId, url: url && toAddress(url), screenshot });
    return present(page, offset, room);
  },
});

export const browserAct = defineTool({
  name: 'browser_act',
  description: 'Take steps on the open page, then read it.',
  input: z.object({
    steps: z.array(Step).min(1).max(30),
    accept: z.boolean().optional().describe('Say yes if the page asks to confirm.'),
  }),
  effect: 'sandbox',
  writtenBy: 'strangers',
  // Without what is typed, which may be a password.
  title: ({ steps }) =>
    `On the page: ${steps.map(({ action, target }) => (target ? `${action} ${target}` : action)).join(', ')}`,
  async run({ steps, accept }, { sandbox, run: { conversationId }, room }) {
    const page = await sandbox.browse({ conversationId, steps, accept });
    const isInFirstHalf = Buffer.byteLength(page.outline.slice(0, page.changedAt)) < Math.min(room, PART_BYTES) / 2;
    const fits = Buffer.byteLength(page.outline) < Math.min(room, PART_BYTES);
    return present(page, fits || isInFirstHalf ? 0 : page.changedAt, room);
  },
});

function toAddress(given: string): string {
  if (given.startsWith('/')) return pathToFileURL(given).href;
  const url = URL.parse(given.includes('://') ? given : `${OWN_SERVER.test(given) ? 'http' : 'https'}://${given}`);
  if (url && ['http:', 'https:', 'file:'].includes(url.protocol)) return url.href;
  throw new Refusal('invalid', "The browser opens an http or https address, or a file's absolute path.");
}

function present(page: BrowserResult, wanted: number, room: number): ToolResult {
  const { url, title, events, problem, screenshot } = page;
  // Before it is cut, so that a part does not outgrow its room afterwards.
  const outline = disarm(page.outline) || '(The page is empty.)';
  const offset = Math.min(wanted, outline.length);
  const heading = [problem, ...events, title, url].filter(Boolean).join('\n');

  function frame(part: string, end: number): string {
    const place = `Characters ${offset} to ${end} of ${outline.length}.`;
    const rest = end < outline.length ? `${place} Go on with browser_read and offset ${end}.` : offset > 0 && place;
    return withNotes(markUntrusted(storable(`${heading}\n\n${part}`)), [rest || undefined]);
  }
  const left = room - Buffer.byteLength(frame('', outline.length - 1));
  const end = endOfPart(outline, offset, Math.max(MIN_PART_BYTES, Math.min(left, PART_BYTES)));
  return {
    text: frame(outline.slice(offset, end), end),
    failed: problem !== undefined,
    images: screenshot ? [{ mediaType: 'image/jpeg', base64: screenshot }] : undefined,
    view: { kind: 'browser', url: storable(url), title: storable(title), screenshot: Boolean(screenshot) },
  };
}
