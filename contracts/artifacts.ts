import { z } from 'zod';
import { Id, Timestamp } from './common.ts';

export const Artifact = z
  .object({
    id: Id,
    conversationId: Id,
    runId: Id,
    path: z.string().describe('Relative to /workspace.'),
    version: z.number().describe('From 1, for each path in a conversation.'),
    bytes: z.number(),
    snapshotId: Id.optional().describe(
      'Holds it, with the files that it refers to as they were when it was presented.',
    ),
    createdAt: Timestamp,
  })
  .meta({ id: 'Artifact', description: 'One version of a file that the agent handed over.' });
export type Artifact = z.infer<typeof Artifact>;
