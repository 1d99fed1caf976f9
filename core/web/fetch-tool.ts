import { z } from 'zod';
import { Refusal } from '../platform/errors.ts';
import { truncate } from '../platform/text.ts';
import { withNotes } from '../tools/notes.ts';
import { defineTool, type Tool } from '../tools/tool.ts';
import { endOfPart, MIN_PART_BYTES } from './parts.ts';
import { disarm, markUntrusted } from './untrusted.ts';
import type { OpenWeb } from './web.ts';

const MAX_URL_LENGTH = 4000;

export const createWebFetch = (openWeb: OpenWeb): Tool =>
  defineTool({
    name: 'web_fetch',
    description: 'Read a web page, or an online document, picture or recording. A long one comes in parts.',
    input: z.object({
      url: z.string().min(1).max(MAX_URL_LENGTH),
      offset: z.int().min(0).optional().describe('The character to go on from.'),
      full: z.boolean().optional().describe("Also its menus and side text, or a picture's text."),
      page: z.int().min(1).optional().describe('Of a document: see this page.'),
    }),
    effect: 'none',
    writtenBy: 'strangers',
    guidance: {
      answer:
        'Cite what you took from the web where you use it, as a Markdown link to a page that you or a helper read.',
    },
    title: ({ url }) => `Fetch ${url}`,
    async run({ url: address, offset = 0, ...options }, { caller, signal, room, progress: tell }) {
      const report = (line: string): void => tell(`${line}\n`);
      const page = await openWeb(caller, signal).read(address, { ...options, again: offset > 0, report });
      const { title, notes, image } = page;
      // Before it is cut, so that a part does not outgrow its room afterwards.
      const [text, url] = [disarm(page.text), truncate(page.url, MAX_URL_LENGTH)];
      if (offset > 0 && offset >= text.length)
        throw new Refusal('invalid', `The offset is past the end: the text has ${text.length} characters.`);

      const present = (part: string, end: number): string => {
        const place = `Characters ${offset} to ${end} of ${text.length}.`;
        const progress = end < text.length ? `${place} Go on with offset ${end}.` : offset > 0 ? place : undefined;
        return withNotes(markUntrusted(`${title}\n${url}\n\n${part}`.trimStart()), [...notes, progress]);
      };
      const frame = Buffer.byteLength(present('', text.length - 1));
      const end = endOfPart(text, offset, Math.max(MIN_PART_BYTES, room - frame));
      return {
        text: present(text.slice(offset, end), end),
        images: image && [image],
        view: { kind: 'page', url, title },
      };
    },
  });
