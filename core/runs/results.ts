import type { ValidateFunction } from 'ajv/dist/2020.js';
import type { Log } from '../events/log.ts';
import { messageOf, Refusal } from '../platform/errors.ts';
import { parseExact, rounded } from '../platform/exact-json.ts';
import { newId } from '../platform/ids.ts';
import { truncate } from '../platform/text.ts';
import { updateRun, type ActiveRun } from './active-run.ts';

// A run that was given a JSON Schema ends with an answer that fits it.

type Schema = Record<string, unknown>;
export type CheckedResult = { result: unknown } | { problem: string };

const MAX_TRIES = 3;

export async function compileResultSchema({ $schema: _dialect, ...schema }: Schema): Promise<ValidateFunction> {
  const { createValidator, withExactChoices } = await import('./result-validator.ts');
  try {
    const validate = createValidator().compile(withExactChoices(schema));
    if ('$async' in validate) throw new Error('$async is not JSON Schema');
    return validate;
  } catch (error) {
    throw new Refusal(
      'invalid',
      `resultSchema: It is not a JSON Schema (2020-12) that can be used: ${messageOf(error)}`,
    );
  }
}

export function askForResult(log: Log, runId: string, schema: Schema): void {
  const text = `A program reads your final reply. Make it one JSON value and nothing else, which fits this JSON Schema:\n${JSON.stringify(schema)}`;
  log.addMessage(runId, {
    id: newId('msg'),
    role: 'note',
    subject: 'result',
    text,
    modelOnly: { pin: 'result format' },
  });
}

/** Tells the model what is wrong. After too many tries, its next step fails the run instead. */
export async function refuseResult(log: Log, { id, resultFailures }: ActiveRun, problem: string): Promise<void> {
  const text = `Your reply does not fit the JSON Schema: ${problem}. Reply again, with the JSON alone.`;
  log.addMessage(id, { id: newId('msg'), role: 'note', subject: 'result', text });
  const error = `In ${MAX_TRIES} tries, the model gave no answer that fits the schema: ${problem}.`;
  const failures = resultFailures + 1;
  await updateRun(log.tx, id, {
    resultFailures: failures,
    ...(failures >= MAX_TRIES && { error, errorCode: 'result_invalid' }),
  });
}

export async function checkResult(schema: Schema, reply: string): Promise<CheckedResult> {
  let result: unknown;
  try {
    result = parseExact(withoutFence(reply));
  } catch {
    return { problem: 'it is not JSON' };
  }
  const validate = await compileResultSchema(schema);
  if (validate.call({ result }, rounded(result))) return { result };
  const problems = (validate.errors ?? []).map(({ instancePath, message, params }) =>
    [
      instancePath || 'the value',
      message,
      'allowedValues' in params && JSON.stringify(params.allowedValues),
      params.additionalProperty,
    ]
      .filter(Boolean)
      .join(' '),
  );
  return { problem: truncate(problems.join('; '), 2000) };
}

/** What a code fence holds, if the reply ends with one. */
export function withoutFence(reply: string): string {
  const [whole, opening] = [reply.trimEnd(), /```(?:json)?[ \t\r]*\n/.exec(reply)];
  return opening && whole.endsWith('```') ? whole.slice(opening.index + opening[0].length, -3) : reply;
}
