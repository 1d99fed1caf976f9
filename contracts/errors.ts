import { z } from 'zod';

export const ERROR_STATUS = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  damaged: 502,
  unavailable: 503,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

export const ErrorBody = z
  .object({
    error: z.object({
      code: z.string().describe(`One of ${Object.keys(ERROR_STATUS).join(', ')}. More may be added.`),
      message: z.string().describe('The cause and the way out, written for a person.'),
      current: z
        .record(z.string(), z.unknown())
        .nullish()
        .describe('If the write named what it had `seen`: what is stored now.'),
    }),
  })
  .meta({ id: 'Error' });
export type ErrorBody = z.infer<typeof ErrorBody>;
