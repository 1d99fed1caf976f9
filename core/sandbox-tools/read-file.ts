import { posix } from 'node:path';
import { z } from 'zod';
import { SKILLS_FOLDER } from '../../contracts/sandbox-protocol-constants.ts';
import { withNotes } from '../tools/notes.ts';
import { defineTool } from '../tools/tool.ts';

export const readFile = defineTool({
  name: 'read_file',
  description: [
    'Read a file: text, PDF, Office, OpenDocument, EPUB, email, zip, an image, a scan or a recording.',
    'A long one comes in parts. To compute over a large table, use Python instead.',
  ].join(' '),
  brief: 'Read a text, PDF, Word, Excel or PowerPoint file.',
  input: z.object({
    path: z.string().min(1).describe('Absolute, or relative to /workspace.'),
    offset: z.int().min(0).optional().describe('The first line to read, counted from 1.'),
    limit: z.int().min(1).optional().describe('How many lines.'),
    page: z
      .union([z.int().min(1), z.string().max(20)])
      .optional()
      .describe('See a page or slide as an image: 3, or "3-7" or "all" for a contact sheet.'),
    sheet: z.string().optional().describe('Of a workbook: read only this sheet.'),
    member: z.string().optional().describe('A file inside a zip, an email or a document.'),
    ocr: z.boolean().optional().describe('Of an image: also give its text.'),
    start: z.string().max(20).optional().describe('Of a recording: a time such as "12:30".'),
    encoding: z.string().optional().describe('Only if the detected one is wrong.'),
  }),
  effect: 'reads',
  exemptFromSkills: ({ path }) => posix.normalize(path).startsWith(`${SKILLS_FOLDER}/`),
  title: ({ path }) => `Read ${path}`,
  async run({ offset, limit = 2000, ...rest }, { sandbox }) {
    const first = offset || 1;
    const { path, text, notes, image, version, next, ends } = await sandbox.read({ ...rest, offset: first, limit });
    const selected = rest.page || rest.sheet || rest.member || rest.start;
    return {
      text: withNotes(text, notes),
      images: image && [image],
      view: { kind: 'file', path },
      files: selected
        ? undefined
        : first === 1 && ends
          ? { shown: [version] }
          : { part: { version, first, next, ends } },
    };
  },
});
