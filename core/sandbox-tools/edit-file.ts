import { structuredPatch } from 'diff';
import { z } from 'zod';
import type { Edited } from '../../contracts/sandbox-protocol.ts';
import { storable } from '../platform/text.ts';
import { defineTool } from '../tools/tool.ts';

// Comparing takes time with the square of the differences, and the sandbox chooses what is compared.
const MOST_DIFFERING_LINES = 500;

export const editFile = defineTool({
  name: 'edit_file',
  description: 'Replace one exact passage of a text file. Its encoding and line ends are kept.',
  brief: 'Change a text file: old_string, exactly as it stands there, becomes new_string.',
  input: z
    .object({
      path: z.string().min(1).describe('Absolute, or relative to /workspace.'),
      old_string: z.string().min(1).describe('As it stands in the file, and long enough to occur only once.'),
      new_string: z.string(),
      replace_all: z.boolean().optional().describe('Replace every occurrence.'),
    })
    .refine((edit) => edit.old_string !== edit.new_string, 'old_string and new_string are the same.'),
  effect: 'sandbox',
  title: ({ path }) => `Edit ${path}`,
  async run({ path, old_string: oldText, new_string: newText, replace_all: all = false }, { sandbox }) {
    const edited = await sandbox.edit({ path, oldText, newText, all });
    const count = edited.replacements === 1 ? '1 occurrence' : `${edited.replacements} occurrences`;
    return {
      text: `Replaced ${count} in ${edited.path}.`,
      view: { kind: 'diff', path: edited.path, diff: storable(unifiedDiff(edited)) },
      files: { changed: { before: edited.versionBefore, after: edited.version } },
    };
  },
});

function unifiedDiff({ path, passages }: Edited): string {
  const lines = [`--- ${path}`, `+++ ${path}`];
  let grown = 0;
  for (const { line, before, after } of passages) {
    const patch = structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: MOST_DIFFERING_LINES });
    if (!patch) break;
    for (const { oldStart, oldLines, newLines, lines: changes } of patch.hunks) {
      const start = line + oldStart - 1;
      lines.push(`@@ -${range(start, oldLines)} +${range(start + grown, newLines)} @@`, changes.join('\n'));
      grown += newLines - oldLines;
    }
  }
  return `${lines.join('\n')}\n`;
}

/** An empty range is named by the line before it. */
function range(start: number, length: number): string {
  return `${length === 0 ? start - 1 : start},${length}`;
}
