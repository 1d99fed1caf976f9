import { sql } from 'kysely';
import { pino } from 'pino';
import { expect, onTestFinished } from 'vitest';
import { purgeWorkspace } from '../../core/actions/delete-workspace.ts';
import { runInBackground, type BackgroundWork } from '../../core/platform/background.ts';
import { createChores, type Chore } from '../../core/platform/chores.ts';
import { now, secondsFromNow } from '../../core/platform/database.ts';
import { openNotifications } from '../../core/platform/notifications.ts';
import type { Services } from '../../core/platform/services.ts';
import { test } from '../support/services.ts';

/** Well before the sweep, which would also bring a round. */
const SOON = { timeout: 10_000, interval: 10 };

async function repeat(databaseUrl: string, ...list: Chore[]) {
  const log = pino({ level: 'silent' });
  const notifications = openNotifications(databaseUrl, ['perdure_changes'], log);
  await new Promise<void>((connected) => notifications.listen('perdure_changes', 'none', connected));
  const [chores, ending] = [createChores(notifications, log), new AbortController()];
  const repeating = chores.repeat(list, ending.signal);
  onTestFinished(async () => {
    ending.abort();
    await repeating;
    await notifications[Symbol.asyncDispose]();
  });
  return chores;
}

test('a chore sleeps until a watched column changes, and looks again after a lost connection', async ({
  databaseUrl,
  db,
  owner,
}) => {
  const rounds = { members: 0, workspaces: 0 };
  const counting = (table: keyof typeof rounds): Chore => ({
    name: table,
    seconds: 0,
    wakeOn: [table],
    async run() {
      rounds[table]++;
    },
  });
  await repeat(databaseUrl, counting('members'), counting('workspaces'));

  await db.updateTable('workspaces').set({ name: 'Not watched' }).execute();
  await db.updateTable('members').set({ role: 'admin' }).where('id', '=', owner.memberId).execute();
  await expect.poll(() => rounds, SOON).toEqual({ members: 2, workspaces: 1 });

  await sql`
    select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and query like 'listen %'
  `.execute(db);
  await expect.poll(() => rounds, SOON).toEqual({ members: 3, workspaces: 2 });
});

test('a round that fails or leaves work is followed by another, and the last error is kept', async ({
  databaseUrl,
}) => {
  const failingBefore: boolean[] = [];
  const outcomes = [() => Promise.resolve(0.05), () => Promise.reject(new Error('No luck.')), async () => null];
  const chores = await repeat(databaseUrl, {
    name: 'uneven',
    seconds: 0.01,
    wakeOn: ['strikes'],
    async run() {
      await new Promise(setImmediate);
      failingBefore.push(chores.states()[0]!.failing);
      return outcomes.shift()!();
    },
  });
  await expect.poll(() => failingBefore, SOON).toEqual([false, false, true]);
  expect(chores.states()).toMatchObject([
    { name: 'uneven', failing: false, lastRunAt: expect.any(String), lastError: { message: 'No luck.' } },
  ]);
  chores.noteError('uneven', new Error('Its workflow failed.'));
  expect(chores.states()).toMatchObject([{ lastError: { message: 'Its workflow failed.' } }]);
});

test('pending work is started when it falls due, once, and does not pile up while Temporal is away', async ({ db }) => {
  await sql`create table errands (id text, workspace_id text, due_at timestamptz)`.execute(db);
  const add = (id: string, at = now) => sql`insert into errands values (${id}, 'ws', ${at})`.execute(db);
  const work: BackgroundWork = { ...purgeWorkspace, pending: sql`select * from errands` };
  const deps = { db, outbox: { flush() {}, async sweep() {} } };
  const chore = runInBackground(deps, work);
  const started = async () =>
    (await db.selectFrom('outbox').select('workflowId').orderBy('workflowId').execute()).map(
      ({ workflowId }) => workflowId.split('~')[0],
    );

  expect(await chore.run()).toBeNull();
  await Promise.all([add('a'), add('a'), add('later', secondsFromNow(20))]);
  expect(await chore.run()).toSatisfy((dueIn: number) => dueIn > 0 && dueIn <= 20);
  await chore.run();
  expect(await started()).toEqual(['a']);
  await add('a');
  await chore.run();
  expect(await started()).toEqual(['a', 'a']);

  await db
    .updateTable('outbox')
    .set({ createdAt: secondsFromNow(-60) })
    .execute();
  await Promise.all([add('a'), add('b')]);
  await runInBackground(deps, work).run();
  expect(await started()).toEqual(['a', 'a', 'b']);
});

test('a purge that is started for a workspace which nobody deleted removes nothing', async ({ db, owner }) => {
  expect(await purgeWorkspace.round({ db } as Services & { sendMail: never }, owner.workspaceId)).toBeNull();
  expect(await db.selectFrom('workspaces').select('id').execute()).toEqual([{ id: owner.workspaceId }]);
});
