import { z } from 'zod';
import { withNotes } from '../tools/notes.ts';
import { defineTool } from '../tools/tool.ts';

export const glob = defineTool({
  name: 'glob',
  description: 'List files by name, such as `*.csv` (at any depth) or `src/**/*.{ts,tsx}`.',
  input: z.object({
    pattern: z.string().min(1),
    path: z.string().optional().describe('The folder to look in. By default /workspace.'),
  }),
  effect: 'reads',
  title: ({ pattern, path }) => `Find ${pattern}${path ? ` in ${path}` : ''}`,
  async run({ pattern, path = '.' }, { sandbox }) {
    const { text, complete } = await sandbox.glob({ pattern, path });
    if (text === '') return { text: `No file matches ${pattern}.` };
    return { text: withNotes(text, complete ? [] : ['More files match. Narrow the pattern or the path.']) };
  },
});
