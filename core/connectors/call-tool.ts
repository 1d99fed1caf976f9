import { z } from 'zod';
import { defineTool } from '../tools/tool.ts';

export const callTool = defineTool({
  name: 'call_tool',
  description: "Call a connector's tool that you found by searching or listing.",
  brief: 'Call a tool that find_tools has shown.',
  input: z.object({
    name: z.string().min(1).describe('In full, as in tracker__get_issue.'),
    // Some models can only write an object of unknown shape as a string.
    arguments: z
      .union([z.record(z.string(), z.unknown()), z.string()])
      .default({})
      .describe("A JSON object that fits the tool's parameters."),
  }),
  exactNumbers: true,
  effect: 'none',
  title: ({ name }) => name,
  standsFor: ({ name, arguments: input }) => ({
    name,
    arguments: typeof input === 'string' ? input : JSON.stringify(input),
  }),
  run: () => Promise.reject(new Error('The toolbox puts the named tool in the place of call_tool.')),
});
