import { z } from 'zod';
import type { Services } from '../platform/services.ts';
import { defineTool, type Tool } from '../tools/tool.ts';
import { finishOrWait } from './call-waits.ts';

const UNITS = { days: 86_400, hours: 3600, minutes: 60 };

export const createSleep = ({ db }: Pick<Services, 'db'>): Tool =>
  defineTool({
    name: 'sleep',
    description: [
      'Wait for minutes, days or weeks at no cost, and then go on. A message from the person ends the wait early.',
      'Files are kept, but background processes may be ended.',
    ].join(' '),
    input: z.object({
      seconds: z
        .number()
        .min(0)
        .max(366 * UNITS.days),
    }),
    effect: 'ordered',
    writtenBy: 'us',
    mayRepeat: true,
    title({ seconds }) {
      const [unit, size] = Object.entries(UNITS).find(([, length]) => seconds >= 2 * length) ?? ['seconds', 1];
      return `Wait ${Number((seconds / size).toFixed(1))} ${unit}`;
    },
    run: ({ seconds }, { ref }) =>
      finishOrWait(db, ref, (log, { id, startedAt, now, hasMessage, waitingOn }) => {
        const until = new Date((startedAt ?? now).getTime() + seconds * 1000);
        if (now >= until) return { text: `The wait is over. It is now ${now.toUTCString()}.` };
        if (hasMessage) return { text: `A message ended the wait early. It is now ${now.toUTCString()}.` };
        if (waitingOn !== 'timer')
          log.addEvent(ref.runId, { type: 'sleep.started', callId: id, until: until.toISOString() });
        return { wait: { on: 'timer', id, seconds: (until.getTime() - now.getTime()) / 1000 } };
      }),
  });
