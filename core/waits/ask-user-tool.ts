import { z } from 'zod';
import type { Services } from '../platform/services.ts';
import { defineTool, type Tool } from '../tools/tool.ts';
import { finishOrWait } from './call-waits.ts';

export const createAskUser = ({ db }: Pick<Services, 'db'>): Tool =>
  defineTool({
    name: 'ask_user',
    description: 'Ask the person one question and wait for the answer, however long that takes.',
    input: z.object({
      question: z.string().min(1).max(4000),
      choices: z
        .array(z.string().min(1).max(200))
        .max(10)
        .optional()
        .describe('Likely answers. They may give another.'),
    }),
    effect: 'none',
    leadOnly: true,
    exemptFromSkills: () => true,
    writtenBy: 'us',
    mayRepeat: true,
    guidance: {
      start:
        'If the task is unclear, take the likeliest reading and say which. Ask only where a wrong guess would be costly.',
    },
    title: ({ question }) => question,
    run: ({ question, choices = [] }, { ref }) =>
      finishOrWait(db, ref, (log, { id, answer, hasMessage, waitingOn }) => {
        if (answer !== null || hasMessage)
          return { text: answer ?? 'The person replied with a message, which follows.' };
        if (waitingOn !== 'answer') log.addEvent(ref.runId, { type: 'question.asked', callId: id, question, choices });
        return { wait: { on: 'answer', id } };
      }),
  });
