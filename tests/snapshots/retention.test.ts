import { sql } from 'kysely';
import { expect } from 'vitest';
import type { RunTrigger } from '../../contracts/runs.ts';
import { tidySandbox } from '../../core/actions/tidy-sandboxes.ts';
import { titleOf } from '../../core/automations/task.ts';
import { read, test } from './support.ts';

test("a run's files are kept for a year, an automation's for a week, and none of a deleted conversation", async ({
  box,
  deps,
  owner: { workspaceId, memberId },
}) => {
  const { db } = deps;
  const current = await box.save('echo current > report');
  await db.deleteFrom('snapshots').where('id', '=', current.id).execute();
  const home = { workspaceId, sandboxId: box.id };
  for (const id of ['kept', 'deleted']) {
    await db
      .insertInto('conversations')
      .values({ ...home, id, memberId, title: id, kind: 'direct' })
      .execute();
  }
  let number = 0;
  /** In one hour of one day, so that the thinning by age keeps only the last of those that share `days`. */
  async function addRun(id: string, days: number, trigger: RunTrigger, conversationId = 'kept') {
    const at = sql<Date>`date_trunc('hour', now()) - make_interval(days => ${days})`;
    const place = { ...home, id, number: ++number };
    await db
      .insertInto('runs')
      .values({ id, workspaceId, memberId, conversationId, trigger, status: 'completed', endedAt: at })
      .execute();
    await db
      .insertInto('snapshots')
      .values({ ...current, ...place, skipped: sql`'[]'`, createdAt: at })
      .execute();
    const change = { kind: 'call', state: 'saved', title: '', runId: id, snapshotId: id, finishedAt: at } as const;
    await db
      .insertInto('sandboxChanges')
      .values({ ...place, ...change, conversationId })
      .execute();
  }
  await addRun('two years old', 730, 'console');
  await addRun('of a deleted conversation', 100, 'console', 'deleted');
  await addRun('before a person', 100, 'schedule');
  await addRun('of a person', 100, 'cli');
  for (let hour = 1; hour <= 30; hour++) await addRun(`hour ${hour}`, 100, 'schedule');
  for (let event = 1; event <= 22; event++) await addRun(`event ${event}`, 3, 'trigger');
  await db.deleteFrom('conversations').where('id', '=', 'deleted').execute();
  const left = async () => {
    await tidySandbox(deps, box);
    return (await box.snapshots()).map(({ id }) => id);
  };
  const events = Array.from({ length: 22 }, (_, index) => `event ${index + 1}`);
  expect(await left()).toEqual(['before a person', 'of a person', 'hour 30', ...events]);

  await db.deleteFrom('conversations').where('id', '=', 'kept').execute();
  await db
    .updateTable('snapshots')
    .set({ createdAt: new Date('2000-01-01') })
    .where('sandboxId', '=', box.id)
    .execute();
  expect(await left()).toEqual(events.slice(-20));
  expect(await read(deps, (await box.snapshots()).at(-1)!, 'report')).toBe('current\n');
});

test('the versions that a schedule presents are thinned, but for those that people have taken up', async ({
  box,
  deps,
  owner: { workspaceId, memberId },
}) => {
  const { db } = deps;
  const current = await box.save('echo current > report');
  const stays: string[] = [];
  let number = -100;
  /** Each is a second after the one before, so those with the same `days` share a day. */
  async function present(
    id: string,
    days: number,
    kept: boolean,
    { name = 'hourly', path = 'report', trigger = 'schedule' as RunTrigger } = {},
  ) {
    const createdAt = new Date(new Date().setUTCHours(12, 0, ++number) - days * 86_400_000);
    const title = titleOf({ name, kind: 'schedule', definition: { timezone: 'UTC' } }, { at: createdAt });
    const row = { id, workspaceId, createdAt };
    const run = { ...row, memberId, conversationId: id, trigger, status: 'completed', endedAt: createdAt } as const;
    await db
      .insertInto('conversations')
      .values({ ...row, sandboxId: box.id, memberId, title, kind: 'direct' })
      .execute();
    await db.insertInto('runs').values(run).execute();
    await db
      .insertInto('snapshots')
      .values({ ...current, ...row, number, skipped: sql`'[]'` })
      .execute();
    await db
      .insertInto('artifacts')
      .values({ ...row, conversationId: id, runId: id, snapshotId: id, path, version: 1, digest: id, bytes: 8 })
      .execute();
    if (kept) stays.push(id);
    return run;
  }
  const midMonth = 730 + new Date(Date.now() - 730 * 86_400_000).getUTCDate() - 15;
  await present('earlier in an old month', midMonth + 1, false);
  await present('last of an old month', midMonth, true);
  await present('last of the day before', 101, true);
  await present('earlier in a day', 100, false);
  await present("another schedule's", 100, true, { name: 'weekly' });
  await present('another file', 100, true, { path: 'other' });
  await present("an event's", 100, true, { trigger: 'trigger' });
  await present('shared', 100, true);
  const answered = await present('answered', 100, true);
  await present('last of a day', 100, true);
  for (let hour = 1; hour <= 20; hour++) await present(`hour ${hour}`, 3, true);
  await db
    .insertInto('runs')
    .values({ ...answered, id: 'reply', trigger: 'console', createdAt: new Date() })
    .execute();
  await db
    .insertInto('shares')
    .values({ id: 'link', workspaceId, memberId, conversationId: 'shared', token: 'link', title: '', lastSeq: 1 })
    .execute();

  await tidySandbox(deps, box);
  const artifacts = await db.selectFrom('artifacts').select('id').orderBy('createdAt').execute();
  expect(artifacts.map(({ id }) => id)).toEqual(stays);
  expect((await box.snapshots()).map(({ id }) => id)).toEqual([...stays, current.id]);
});
