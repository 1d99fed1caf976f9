import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import pLimit from 'p-limit';
import { reopenChannels } from '../channels/reopen.ts';
import { required } from '../platform/config.ts';
import { Refusal } from '../platform/errors.ts';
import { migrate } from '../platform/migrate.ts';
import type { Services } from '../platform/services.ts';
import { FILES, objectFile } from './format.ts';
import { loadDatabase, type Report } from './postgres-tools.ts';
import { reopenWork } from './reopen.ts';
import { OBJECTS_AT_ONCE } from './take.ts';
import { listTables, UNFINISHED } from './unfinished.ts';
import type { Backup } from './verify.ts';

type Stores = Pick<Services, 'db' | 'objects' | 'config'>;

/** Into an empty database and bucket. If it is interrupted, it can be run again. Returns how many runs were open. */
export async function restoreBackup(stores: Stores, backup: Backup, report: Report): Promise<number> {
  const { db, objects, config } = stores;
  const url = required(config, 'DATABASE_URL');
  await requireRecentPostgres(stores);
  await objects.ensureBucket();
  await claim(stores, backup);

  report('Restoring the files');
  await pLimit(OBJECTS_AT_ONCE).map(backup.index, ({ key }) =>
    objects.put(key, createReadStream(objectFile(backup.folder, key))),
  );
  report('Restoring the database');
  if ((await listTables(db)).length === 1) await loadDatabase(url, join(backup.folder, FILES.database), report);
  await migrate(url);
  const { runs, channels } = await db.transaction().execute(async (tx) => {
    await sql`drop table ${sql.table(UNFINISHED)}`.execute(tx);
    return { runs: await reopenWork(tx), channels: await reopenChannels(tx) };
  });
  if (channels > 0) {
    report(
      `Chat channels that were disabled: ${channels}. Once the original is down, run \`perdure channels enable NAME\`.`,
    );
  }
  return runs;
}

/** Our pg_restore sets `transaction_timeout`, which older servers do not know. */
async function requireRecentPostgres({ db }: Stores): Promise<void> {
  const { rows } = await sql<{
    major: number;
  }>`select current_setting('server_version_num')::int / 10000 as major`.execute(db);
  const major = rows[0]?.major ?? 0;
  if (major < 17) throw new Refusal('invalid', `A restore needs PostgreSQL 17 or later, and this is ${major}.`);
}

async function claim({ db, objects, config }: Stores, { manifest }: Backup): Promise<void> {
  const [tables, table] = [await listTables(db), sql.table(UNFINISHED)];
  if (tables.includes(UNFINISHED)) {
    const { rows } = await sql`select 1 from ${table} where backup = ${manifest.databaseSha256}`.execute(db);
    if (rows.length > 0) return;
    throw new Refusal('conflict', 'The restore of another backup has begun here. Finish that, or use an empty home.');
  }
  if (tables.length > 0) {
    throw new Refusal(
      'conflict',
      'The database is not empty, and a restore overwrites nothing. Use a new home or database.',
    );
  }
  // Two installations on one bucket would each collect the other's files as garbage.
  for await (const { key } of objects.list('')) {
    throw new Refusal('conflict', `The bucket ${config.S3_BUCKET} is not empty: it holds ${key}. Use a new one.`);
  }
  await sql`create table ${table} as select ${sql.lit(manifest.databaseSha256)}::text as backup`.execute(db);
}
