import { sql } from 'kysely';
import { expect } from 'vitest';
import type { RunTrigger } from '../../contracts/runs.ts';
import { tidySandbox } from '../../core/actions/tidy-sandboxes.ts';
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
