import { z } from 'zod';

export const Id = z.string().min(1).max(100);
export const IdParams = z.object({ id: Id });
export const Timestamp = z.iso.datetime();

export const IdempotencyHeaders = z.looseObject({
  'idempotency-key': z
    .string()
    .min(1)
    .max(200)
    .optional()
    .describe('For a day, a repeat with the same key does nothing new, and gets the first answer.'),
});

/** Lists run newest first. */
export const PageQuery = z.object({
  limit: z.coerce.number().int().min(1).max(200).default(50),
  cursor: z.string().max(200).optional().describe('The `nextCursor` of the page before.'),
});
export type PageQuery = z.infer<typeof PageQuery>;

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

export function pageOf<Item extends z.ZodType>(item: Item): z.ZodType<Page<z.infer<Item>>> {
  return z.object({ items: z.array(item), nextCursor: z.string().nullable() });
}

/** In the body of a write: the version that it was made from. */
export const Seen = z
  .record(z.string(), z.unknown())
  .nullish()
  .describe(
    'The same fields as you read them, or null if there was nothing. If the write would undo a change that was made ' +
      'since, it is refused with `conflict`, and the error has `current`.',
  );
export type Seen = z.infer<typeof Seen>;
export type WithSeen<Body> = Body & { seen?: Seen };

export function withSeen<Shape extends z.core.$ZodLooseShape, Config extends z.core.$ZodObjectConfig>(
  body: z.ZodObject<Shape, Config>,
): z.ZodObject<Shape & { seen: typeof Seen }, Config> {
  return body.safeExtend({ seen: Seen } as never) as never;
}

/** For `superRefine`, on a list whose entries go by their names. */
export function refuseRepeatedNames(entries: { name: string }[], context: z.RefinementCtx): void {
  for (const [index, { name }] of entries.entries()) {
    if (entries.findIndex((other) => other.name === name) === index) continue;
    context.addIssue({ code: 'custom', path: [index, 'name'], message: `${name} is listed twice.` });
  }
}
