import formats from 'ajv-formats';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { isRounded, parseExact, ExactNumber } from '../platform/exact-json.ts';
import { compilePattern } from '../secrets/patterns.ts';

const EXACT_CHOICES = 'perdureExactChoices';

/** One for each schema, so that no `$id` of one is seen by another. */
export function createValidator(): Ajv2020 {
  // A pattern comes from a client, and must not be able to stall a worker.
  const regExp = (source: string): { test: (text: string) => boolean; toString: () => string } => {
    const pattern = compilePattern(source);
    return { test: (text) => pattern.matcher(text).find(), toString: () => source };
  };
  const ajv = new Ajv2020({
    strict: false,
    allErrors: true,
    logger: false,
    passContext: true,
    code: { regExp: Object.assign(regExp, { code: '' }) },
  });
  formats.default(ajv);
  ajv.addKeyword({
    keyword: EXACT_CHOICES,
    errors: false,
    error: { message: ({ schema }) => `must be one of ${String(schema)}` },
    validate(
      this: { result: unknown },
      choices: string,
      _data: unknown,
      _parent: unknown,
      at?: { instancePath: string },
    ) {
      const keys = (at?.instancePath ?? '').split('/').slice(1);
      const given = keys.reduce<unknown>(
        (holder, key) => Reflect.get(Object(holder), key.replaceAll('~1', '/').replaceAll('~0', '~')),
        this.result,
      );
      return (parseExact(choices) as unknown[]).some((choice) => byValue(choice) === byValue(given));
    },
  });
  return ajv;
}

const byValue = (value: unknown): string => JSON.stringify(parseExact(JSON.stringify(value ?? null), isRounded));
const isLong = (value: unknown): boolean =>
  (typeof value === 'number' || value instanceof ExactNumber) && isRounded(String(value));

/**
 * Ajv works on doubles, to which neighbouring 64-bit ids are the same. So choices among such numbers are compared with
 * the result as it was written, which a validator is given as `this.result`.
 */
export function withExactChoices(schema: Record<string, unknown>): Record<string, unknown> {
  function replace(_key: string, value: unknown): unknown {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    const { enum: several, const: only, ...rest } = value as Record<string, unknown>;
    const choices = isLong(only) ? [only] : several;
    return Array.isArray(choices) && choices.some(isLong)
      ? { ...rest, [EXACT_CHOICES]: JSON.stringify(choices) }
      : value;
  }
  return JSON.parse(JSON.stringify(schema, replace)) as Record<string, unknown>;
}
