import { z } from 'zod';
import { Artifact } from './artifacts.ts';
import { Id } from './common.ts';
import { Plan } from './plans.ts';
import { Preview } from './previews.ts';
import { WebResult } from './web.ts';

/** What a screen shows of a tool's result, beside the text that the model reads. */
export const ToolView = z
  .discriminatedUnion('kind', [
    z.object({ kind: z.literal('file'), path: z.string() }),
    z.object({
      kind: z.literal('command'),
      ending: z.enum(['exited', 'timed_out', 'stopped']),
      exitCode: z.int().nullable().describe('Null if a signal ended it, or it never started.'),
    }),
    z.object({ kind: z.literal('diff'), path: z.string(), diff: z.string().describe('In unified format.') }),
    z.object({ kind: z.literal('artifacts'), artifacts: z.array(Artifact) }),
    z.object({ kind: z.literal('preview'), preview: Preview }),
    z.object({ kind: z.literal('plan'), ...Plan.shape }),
    z.object({ kind: z.literal('helper'), runId: Id, role: z.string(), step: z.string().optional() }),
    z.object({
      kind: z.literal('pull-request'),
      url: z.string(),
      number: z.int(),
      repository: z.string(),
      head: z.string(),
      base: z.string(),
    }),
    z.object({
      kind: z.literal('browser'),
      url: z.string(),
      title: z.string(),
      screenshot: z.boolean().describe('There is one at `/messages/{id}/screenshot`.'),
    }),
    z.object({ kind: z.literal('search'), results: z.array(WebResult) }),
    z.object({ kind: z.literal('page'), url: z.string().describe('After redirects.'), title: z.string() }),
  ])
  .meta({ id: 'ToolView' });
export type ToolView = z.infer<typeof ToolView>;
