import { z } from 'zod';

/** The processes that one command or one terminal has running in a sandbox. */
export const Writer = z.object({
  session: z.int(),
  /** Null for a terminal, and for a daemon that has left its command's session. */
  callId: z.string().max(200).nullable(),
  /** Moves when they write to a disk or run another program. */
  activity: z.number(),
  /** Moves whenever they run at all, which is the only sign of a rename or a deletion. */
  ran: z.number().optional(),
});
export type Writer = z.infer<typeof Writer>;

export const Writers = z.object({ writers: z.array(Writer) });
export type Writers = z.infer<typeof Writers>;
