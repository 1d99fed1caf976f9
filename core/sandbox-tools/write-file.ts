import { z } from 'zod';
import { defineTool } from '../tools/tool.ts';
import { seenFiles } from './seen-files.ts';

export const writeFile = defineTool({
  name: 'write_file',
  description:
    'Create a text file in UTF-8, or replace one that you have read. Missing folders are created. To change part of a file, use edit_file.',
  brief: 'Create a text file.',
  input: z.object({ path: z.string().min(1).describe('Absolute, or relative to /workspace.'), content: z.string() }),
  effect: 'sandbox',
  writtenBy: 'us',
  title: ({ path }) => `Write ${path}`,
  async run(input, { sandbox, call, transcript }) {
    const seen = seenFiles(await transcript(), call.messageId);
    const { path, bytes, created, version } = await sandbox.write(input.path, input.content, seen);
    const text = `Wrote ${bytes} bytes to ${path}${created ? '' : ', replacing what it held'}.`;
    return { text, view: { kind: 'file', path }, files: { changed: { after: version } } };
  },
});
