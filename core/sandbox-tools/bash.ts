import { z } from 'zod';
import type { CommandResult } from '../../contracts/sandbox-protocol.ts';
import { truncate } from '../platform/text.ts';
import { withNotes } from '../tools/notes.ts';
import { defineTool } from '../tools/tool.ts';

export const bash = defineTool({
  name: 'bash',
  description: [
    'Run a bash command in your Linux sandbox and get its output.',
    'Each call is a new shell in /workspace, with no input: files persist, but cd and variables do not.',
    'Installed: python (pandas, matplotlib, openpyxl, python-docx, python-pptx, pdfplumber), uv, node, git, curl, jq, rg.',
    'Fetched when first used: scipy, sklearn, statsmodels, duckdb, requests, pandoc, poppler, and LibreOffice as `office-convert IN OUT`.',
    'For more, use pip, npm or `install-program NAME` (conda-forge; add --debian for Debian). There is no root.',
    'Keep results in /workspace; /tmp is scratch space.',
    'To leave a server running, use `command > /tmp/name.log 2>&1 &`.',
  ].join(' '),
  brief: 'Run a bash command and get its output. It has python, with pandas and matplotlib.',
  input: z.object({
    command: z.string().min(1),
    timeout_seconds: z.number().positive().optional().describe('Kill the command sooner than the usual limit.'),
    reason: z
      .string()
      .optional()
      .describe('For a command with outside effects: why, for whoever may have to approve it.'),
  }),
  effect: 'sandbox',
  guidance: {
    short: [
      'Never count, calculate or sort in your head. Run a command on the whole file.',
      `For a table, use pandas: python -c "import pandas as pd; df = pd.read_csv('/workspace/uploads/FILE'); print(…)"`,
    ],
  },
  // Cut first: in a process that has compiled many patterns, V8 runs out of stack on millions of spaces.
  title: ({ command }) =>
    truncate(
      truncate(command.trim(), 10_000).replaceAll(/\s+/g, (gap) => (gap.includes('\n') ? ' ⏎ ' : gap)),
      120,
    ),
  async run({ command, timeout_seconds: wanted }, { sandbox }) {
    const timeoutSeconds = Math.min(wanted ?? Infinity, sandbox.commandTimeoutSeconds);
    const result = await sandbox.bash(command, timeoutSeconds);
    const { output, ending, exitCode, notice } = result;
    const problem = describeProblem(result, timeoutSeconds);
    return {
      text: withNotes(output, [problem, notice]),
      view: { kind: 'command', ending, exitCode },
      failed: problem !== undefined,
    };
  },
});

function describeProblem({ ending, exitCode, signal }: CommandResult, timeoutSeconds: number): string | undefined {
  if (ending === 'stopped') return 'The command was stopped before it finished.';
  if (ending === 'timed_out') {
    return `The command timed out after ${timeoutSeconds} s and was killed. Run long work in the background, with its output sent to a file.`;
  }
  if (signal) return `The command was killed by ${signal}.`;
  if (exitCode === 137) return 'Exit code 137: killed, perhaps for using too much memory.';
  return exitCode === 0 ? undefined : `Exit code ${exitCode}`;
}
