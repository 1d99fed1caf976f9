import { z } from 'zod';
import { Id, Timestamp } from './common.ts';
import { PROXY_PORT } from './sandbox-protocol-constants.ts';

export const PreviewPath = z
  .string()
  .max(2000)
  .regex(/^\/(?![/\\])\P{Cc}*$/u, 'A path starts with one slash, as in /index.html.');

export const AddPreview = z.strictObject({
  port: z
    .int()
    .min(1)
    .max(65_535)
    // A browser would get the sandbox's network there, with its secrets.
    .refine((port) => port !== PROXY_PORT, `Port ${PROXY_PORT} is the sandbox's proxy, which cannot be previewed.`),
  path: PreviewPath.default('/').describe('The page to open first.'),
  title: z.string().trim().min(1).max(100).optional(),
});
export type AddPreview = z.infer<typeof AddPreview>;

export const Preview = z
  .object({
    id: Id,
    sandboxId: Id,
    port: z.int(),
    path: z.string(),
    title: z.string().nullable(),
    shownAt: Timestamp,
  })
  .meta({ id: 'Preview' });
export type Preview = z.infer<typeof Preview>;

export const OpenPreview = z.strictObject({ path: PreviewPath.optional() });
export type OpenPreview = z.infer<typeof OpenPreview>;

export const PreviewLink = z.object({
  url: z.string().describe('Lets one browser in, once.'),
  expiresAt: Timestamp,
});
export type PreviewLink = z.infer<typeof PreviewLink>;

/** From a sandbox agent. */
export const ListeningPorts = z.object({ ports: z.array(z.int()).max(100) });
