import { z } from 'zod';
import { withNotes } from '../tools/notes.ts';
import { defineTool } from '../tools/tool.ts';

export const grep = defineTool({
  name: 'grep',
  description: 'Search text files for a regular expression. Gives path:line:text. Skips what git ignores.',
  input: z.object({
    pattern: z.string().min(1),
    path: z.string().optional().describe('A file or folder. By default /workspace.'),
    glob: z.string().optional().describe('Only files like this, such as `*.py`.'),
    ignore_case: z.boolean().optional(),
    literal: z.boolean().optional().describe('The pattern is plain text.'),
    context: z.int().min(0).max(50).optional().describe('Lines to show around each match.'),
    files_only: z.boolean().optional().describe('List only the names of files that match.'),
  }),
  effect: 'reads',
  title: ({ pattern, path }) => `Search for ${pattern}${path ? ` in ${path}` : ''}`,
  async run(input, { sandbox }) {
    const { text, complete } = await sandbox.grep({
      pattern: input.pattern,
      path: input.path ?? '.',
      glob: input.glob,
      ignoreCase: input.ignore_case ?? false,
      literal: input.literal ?? false,
      context: input.context ?? 0,
      filesOnly: input.files_only ?? false,
    });
    if (text === '') return { text: `Nothing matches ${input.pattern}.` };
    return { text: withNotes(text, complete ? [] : ['There are more matches. Narrow the pattern, path or glob.']) };
  },
});
