import { z } from 'zod';
import { MAX_MEMORY_LENGTH, MemoryScope } from '../../contracts/memory.ts';
import { defineTool } from './tool.ts';

export const remember = defineTool({
  name: 'remember',
  description:
    'Keep one lasting fact for later conversations. Scope: personal, or workspace if meant for the team; organization only when asked.',
  input: z.object({
    text: z.string().trim().min(1).max(MAX_MEMORY_LENGTH),
    scope: MemoryScope.optional(),
    replaces: z.string().optional().describe('Id of the memory to update'),
  }),
  effect: 'ordered',
  leadOnly: true,
  title: ({ text }) => `Remember: ${text}`,
  async run({ text, scope, replaces }, { memory }) {
    const kept = await memory.remember(text, scope, replaces);
    if (kept.status === 'active') return { text: `Remembered (${kept.scope}, ${kept.id}).` };
    const holder = kept.scope === 'personal' ? 'member' : kept.scope;
    return { text: `Proposed for the ${holder}. It counts once a person accepts it under Memory; tell them so.` };
  },
});
