import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, inject } from 'vitest';
import { packageRoot } from '../../launcher/paths.js';
import { bash, say, textOf } from '../support/scripted-model.ts';
import { test, type Stack } from '../support/stack.ts';

const page = readFileSync(join(packageRoot, 'docs/api.md'), 'utf8');
const blocks = Array.from(page.matchAll(/^```(?:sh|ts)\n([^]*?)^```/gm), ([, code]) => code!);
const [shell, typed] = blocks;
const langGraph = blocks.find((code) => code.includes("from '@langchain/langgraph-sdk'"));
const folder = mkdtempSync(join(inject('homesFolder'), 'project-'));

async function run(program: string, args: string[], { url = '', token = '' }: Partial<Stack> = {}) {
  const env = { ...process.env, PERDURE_URL: url, PERDURE_TOKEN: token };
  const finished = promisify(execFile)(program, args, { cwd: folder, env });
  return (await finished.catch(({ stdout, stderr }) => expect.fail(stdout + stderr))).stdout;
}

/** As an install would, with the dependencies borrowed from here so that no registry is asked. */
function borrow(name: string) {
  mkdirSync(join(folder, 'node_modules', name, '..'), { recursive: true });
  symlinkSync(join(packageRoot, 'node_modules', name), join(folder, 'node_modules', name));
}

describe("the manual's example", () => {
  test('for HTTP runs', async ({ stack, model }) => {
    model.replies(say('42'));
    expect(await run('bash', ['-ec', shell!], stack)).toMatch(/"type":"run.completed".*"text":"42"/);
  });

  test('for the typed client type-checks and runs in another folder, on the packed package', async ({
    stack,
    model,
  }) => {
    const packed = await run('npm', [
      'pack',
      packageRoot,
      '--ignore-scripts',
      '--json',
      '--offline',
      '--loglevel=error',
    ]);
    mkdirSync(join(folder, 'node_modules/perdure'), { recursive: true });
    await run('tar', [
      '-xzf',
      /perdure-[\d.]+\.tgz/.exec(packed)![0],
      '-C',
      'node_modules/perdure',
      '--strip-components=1',
    ]);
    for (const name of ['zod', 'eventsource-parser', '@types/node']) borrow(name);
    writeFileSync(join(folder, 'typed.mts'), typed!);
    await run(join(packageRoot, 'node_modules/.bin/tsc'), [
      '--noEmit',
      '--strict',
      '--module',
      'nodenext',
      '--types',
      'node',
      'typed.mts',
    ]);

    await stack.client.policy.set('workspace', { commands: [{ match: 'awk *', action: 'confirm' }] });
    model.replies(
      bash(`mkdir -p outputs; awk -F, '{ sum += $2 } END { print sum }' uploads/sales.csv > outputs/total.txt`),
      say('{"total": 42}'),
    );
    expect(await run(process.execPath, ['typed.mts'], stack)).toMatch(/^{ total: \S*42\S* } 42\n/);
  });

  test("for LangGraph's client runs", async ({ stack, model }) => {
    borrow('@langchain/langgraph-sdk');
    writeFileSync(join(folder, 'langgraph.mts'), langGraph!);
    model.replies(say('It is ', '42.'));
    expect(await run(process.execPath, ['langgraph.mts'], stack)).toBe('It is 42.');
  });
});

describe('a run with a JSON Schema', () => {
  const resultSchema = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    type: 'object',
    properties: { size: { enum: ['s', 'm'] }, code: { type: 'string', pattern: '^(a+)+$' } },
    required: ['size'],
  };

  test('is told what is wrong until its answer fits', async ({ stack, model }) => {
    model.replies(
      say('Medium, I think.'),
      say(`{"size": "l", "code": "${'a'.repeat(60)}!"}`),
      say('Here:\n```json\n{"size": "m"}\n```'),
    );
    const { completed } = await stack.run('Which size?', { resultSchema });

    expect(completed.result).toEqual({ size: 'm' });
    expect(model.requests.map(({ messages }) => textOf(messages.at(-1)))).toEqual([
      expect.stringContaining('"required":["size"]'),
      expect.stringContaining('it is not JSON'),
      expect.stringMatching(/\/code must match.*\/size .*\["s","m"\]/),
    ]);
  });

  test('fails after three answers that do not', async ({ stack, model }) => {
    model.respond(() => say('{}'));
    const ended = await (await stack.start('Which size?', { resultSchema })).ended();
    expect(ended).toMatchObject({
      type: 'run.failed',
      code: 'result_invalid',
      error: expect.stringContaining("'size'"),
    });
    expect(model.requests).toHaveLength(3);
  });

  test.for([{ type: 'thing' }, { $ref: '#/$defs/none' }, { pattern: '(' }, { $async: true }])(
    'refuses %j at once',
    async (schema, { stack }) => {
      await expect(stack.start('go', { resultSchema: schema })).rejects.toThrow(/^resultSchema: /);
    },
  );
});
