import { Migration } from '@mikro-orm/migrations';
import { sql } from 'kysely';
import pg from 'pg';
import { expect, onTestFinished } from 'vitest';
import { migrate, openOrm } from '../../core/platform/migrate.ts';
import { migrations } from '../../migrations/index.ts';
import { allEntities } from '../../scripts/entities.ts';
import { createDatabase, test } from '../support/services.ts';

test('the migrated schema is what the entities declare', async ({ databaseUrl }) => {
  const orm = await openOrm(databaseUrl, await allEntities());
  const difference = await orm.schema.getUpdateSchemaSQL({ wrap: false }).finally(() => orm.close());
  expect(difference, 'Run `npm run migration -- <name>`').toBe('');
});

test('processes that start together apply each migration once', async () => {
  const url = await createDatabase({ migrated: false });
  await Promise.all([migrate(url), migrate(url), migrate(url)]);
  const orm = await openOrm(url);
  const executed = await orm.migrator.getExecuted().finally(() => orm.close());
  expect(executed.map(({ name }) => name)).toEqual(migrations.map(({ name }) => name));
});

test('a migration that meets a busy table lets other queries pass, and goes on when it is free', async () => {
  const url = await createDatabase({ migrated: false });
  const [holder, reader] = [new pg.Client(url), new pg.Client(url)];
  await Promise.all([holder.connect(), reader.connect()]);
  for (const client of [holder, reader]) onTestFinished(() => client.end());
  await holder.query('create table busy (id int)');
  await holder.query('begin; select from busy');
  class Widen extends Migration {
    up() {
      this.addSql('alter table busy add column more int');
    }
  }
  const known = migrations.splice(0, Infinity, { name: '0001-widen', class: Widen });
  onTestFinished(() => void migrations.splice(0, Infinity, ...known));

  const migrating = migrate(url);
  const waiting = `select from pg_locks where relation = 'busy'::regclass and not granted`;
  await expect.poll(async () => (await reader.query(waiting)).rowCount).toBe(1);
  const columns = async () => (await reader.query('select * from busy')).fields.map(({ name }) => name);
  expect(await columns()).toEqual(['id']);
  await holder.query('commit');
  await migrating;
  expect(await columns()).toEqual(['id', 'more']);
});

test('a database from a newer version is refused', async ({ db, databaseUrl }) => {
  await sql`insert into migrations (name) values ('9999-future')`.execute(db);
  await expect(migrate(databaseUrl)).rejects.toThrow(/9999-future, from a newer version/);
});

test('the embedded Postgres has pgvector', async ({ db, owner }) => {
  await sql`create extension if not exists vector`.execute(db);
  const { rows } = await sql`select '[0,3]'::vector <-> '[4,0]' as distance`.execute(db);
  expect(rows).toEqual([{ distance: 5 }]);
  expect(owner.role).toBe('owner');
});

test('a process that outlives a migration is told to try again once, and then reads the new shape', async ({ db }) => {
  await sql`create table widening (id int); insert into widening values (1)`.execute(db);
  await db.connection().execute(async (connection) => {
    const read = async () => (await sql`select * from widening where id = ${1}`.execute(connection)).rows;
    for (let round = 0; round < 20; round++) await read();
    await sql`alter table widening add column more int`.execute(connection);

    await expect(read()).rejects.toMatchObject({ code: 'unavailable' });
    for (let round = 0; round < 20; round++) expect(await read()).toEqual([{ id: 1, more: null }]);
  });
  await sql`drop table widening`.execute(db);
});
