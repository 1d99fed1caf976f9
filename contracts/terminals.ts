import { z } from 'zod';
import { Id, Timestamp } from './common.ts';

export const Terminal = z.object({ id: Id, sandboxId: Id, createdAt: Timestamp }).meta({ id: 'Terminal' });
export type Terminal = z.infer<typeof Terminal>;

export const TerminalSize = z.strictObject({
  columns: z.int().min(1).max(2000).default(80),
  rows: z.int().min(1).max(2000).default(24),
});
export type TerminalSize = z.infer<typeof TerminalSize>;

const Offset = z.int().min(0).describe('Bytes of output since the terminal was opened.');

export const AttachQuery = z.object({
  after: z.coerce.number().int().min(0).default(0).describe('How many bytes of output you have had already.'),
});

/** A text message to a terminal's socket. Binary ones are keystrokes. */
export const TerminalRequest = z.discriminatedUnion('type', [
  TerminalSize.extend({ type: z.literal('resize') }),
  z.strictObject({ type: z.literal('ack'), offset: Offset }),
]);
export type TerminalRequest = z.infer<typeof TerminalRequest>;

/** A text message from a terminal's socket. Binary ones are output. */
export const TerminalNotice = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready'), offset: Offset, liveFrom: Offset }),
  z.object({ type: z.literal('exit'), exitCode: z.int() }),
]);
export type TerminalNotice = z.infer<typeof TerminalNotice>;

// Between a worker and a sandbox agent.

export interface StartTerminal extends TerminalSize {
  id: string;
  environment: Record<string, string>;
}

export interface InspectTerminal {
  id: string;
  /** How many commands the worker has recorded. The agent forgets those. */
  commandsSeen: number;
}

export const TerminalReport = z.object({
  /** The next ones after those seen. */
  commands: z.array(z.string().max(4000)).max(100),
  /** Rises whenever the person may have changed files. */
  activity: z
    .int()
    .min(0)
    .max(2 ** 31 - 1),
  /** Whatever the last key set off has had a moment to write its files. */
  settled: z.boolean(),
  atPrompt: z.boolean(),
  exitCode: z.int().nullable(),
});
export type TerminalReport = z.infer<typeof TerminalReport>;
