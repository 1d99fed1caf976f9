import formats from 'ajv-formats';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { compilePattern } from '../secrets/patterns.ts';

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
    code: { regExp: Object.assign(regExp, { code: '' }) },
  });
  formats.default(ajv);
  return ajv;
}
