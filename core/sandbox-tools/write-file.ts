import { z } from 'zod';
import { defineTool } from '../tools/tool.ts';

export const writeFile = defineTool({
  name: 'write_file',
  description:
    'Create a text file in UTF-8, or replace one that you have read. Missing folders are created. To change part of a file, use edit_file.',
  brief: 'Create a text file.',
  input: z.object({ path: z.string().min(1).describe('Absolute, or relative to /workspace.'), content: z.string() }),
  effect: 'sandbox',
  title: ({ path }) => `Write ${path}`,
  async run(input, { sandbox, seenFiles }) {
    const { path, bytes, created, version } = await sandbox.write(input.path, input.content, await seenFiles());
    const text = `Wrote ${bytes} bytes to ${path}${created ? '' : ', replacing what it held'}.`;
    return { text, view: { kind: 'file', path }, files: { changed: { after: version } } };
  },
});
