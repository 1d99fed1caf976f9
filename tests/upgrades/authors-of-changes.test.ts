import { sql } from 'kysely';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { openDatabase } from '../../core/platform/database.ts';
import { migrate, openOrm } from '../../core/platform/migrate.ts';
import { createDatabase } from '../support/services.ts';

test('changes from before the upgrade get the snapshots that they were under way in', async () => {
  const url = await createDatabase({ migrated: false });
  const orm = await openOrm(url);
  await orm.migrator.up({ to: '0001-initial-schema' }).finally(() => orm.close());
  const db = openDatabase(url, pino({ level: 'silent' }));
  await using _closing = { [Symbol.asyncDispose]: () => db.destroy() };
  await sql`with o as (insert into organizations (id, name) values ('o', '')),
    w as (insert into workspaces (id, organization_id, name) values ('w', 'o', '')),
    b as (insert into sandboxes (id, workspace_id, owner_kind, owner_id, store_id) values ('b', 'w', 'member', 'm', 'b')),
    t as (insert into snapshot_stores (id, workspace_id, swept_until) values ('b', 'w', 0)),
    s as (
      insert into snapshots (id, workspace_id, store_id, sandbox_id, number, root, files, bytes, skipped, skipped_count)
      select number::text, 'w', 'b', 'b', number, '', 0, 0, '[]', 0 from unnest(array[1, 2, 3, 5]) as number
    )
    insert into sandbox_changes (id, workspace_id, sandbox_id, number, kind, title, state, snapshot_id, finished_at)
    select id, 'w', 'b', number, 'call', '', 'saved', snapshot, to_timestamp(ended) from (values
      ('first', 1, '1', 1), ('idle', 2, '1', 2), ('slow', 3, '3', 4), ('quick', 4, '2', 3), ('thinned', 5, null, 5),
      ('last', 6, '5', 6)
    ) as given (id, number, snapshot, ended)`.execute(db);

  await migrate(url);
  const changes = await db.selectFrom('sandboxChanges').selectAll().orderBy('number').execute();
  expect(
    changes.map(({ id, sinceSnapshot, untilSnapshot }) =>
      [id, [sinceSnapshot, untilSnapshot].map(String).join('-')].join(' '),
    ),
  ).toEqual(['first 0-1', 'idle 1-1', 'slow 1-3', 'quick 1-2', 'thinned 3-5', 'last 3-5']);
});
