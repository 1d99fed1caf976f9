import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { createClient } from '../../client/index.ts';
import { cast } from '../agent/support.ts';
import { TRUSTING } from '../support/authority.ts';
import { createInstallation } from '../support/installation.ts';
import { testWithStack } from '../support/stack.ts';
import { PASSWORD, visit } from '../support/visitor.ts';
import { losses, read } from './reading.ts';
import { OPEN_RUN, recordSample, type Sample } from './sample.ts';

const test = testWithStack({ env: TRUSTING });
const FIXTURES = join(import.meta.dirname, 'fixtures');
/** Set it to a release's version to record its sample. That of a release is never recorded again. */
const RECORD_AS = process.env.PERDURE_TEST_RECORD;

if (RECORD_AS) {
  test(`a sample is recorded as ${RECORD_AS}`, ({ stack, model }) =>
    recordSample(stack, model, join(FIXTURES, RECORD_AS)));
}

test.for(RECORD_AS ? [RECORD_AS] : readdirSync(FIXTURES))(
  'what version %s stored opens whole, and its open run finishes',
  { timeout: 300_000 },
  async (version, { model }) => {
    const { key, email, openRun, reads }: Sample = JSON.parse(
      readFileSync(join(FIXTURES, version, 'sample.json'), 'utf8'),
    );
    await using target = createInstallation({ OPENAI_BASE_URL: model.url, PERDURE_MODEL: 'scripted' });
    expect(await target.cli(['restore', join(FIXTURES, version, 'backup')])).toMatchObject({ exitCode: 0 });
    await target.up();

    const lost = [];
    for (const [path, then] of Object.entries(reads))
      lost.push(...losses(then, await read(target.url, key, path), path));
    expect(lost).toEqual([]);
    expect(Object.keys(reads).length).toBeGreaterThan(40);
    expect((await visit(target.url).post('/auth/sign-in', { email, password: PASSWORD })).ok).toBe(true);
    const client = createClient({ url: target.url, token: key });
    expect(await client.secrets.reencrypt()).toMatchObject({ problems: [] });

    cast(model, { Open: OPEN_RUN });
    await client.approvals.approve(openRun.approvalId);
    await client.runs.resume(openRun.runId);
    expect(await client.runs.result(openRun.runId)).toMatchObject({ type: 'run.completed' });
    expect(model.lastToolResult()).toBe('after\nbefore\nafter\n');
  },
);

test('a lost field, a changed value and a lost item are each noticed', () => {
  const then = { a: 1, list: [{ id: 1, text: 'x' }, { id: 2 }], empty: [3] };
  expect(losses(then, { ...then, more: 1, list: [{ id: 3 }, ...then.list] }, '')).toEqual([]);
  expect(losses(then, { list: [{ id: 1, text: 'y' }, { id: 2 }], empty: [] }, '')).toEqual([
    '.a: 1 became undefined',
    '.list[0].text: "x" became "y"',
    '.empty[0] is gone',
  ]);
});
