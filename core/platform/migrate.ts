import { setTimeout as sleep } from 'node:timers/promises';
import { Migrator } from '@mikro-orm/migrations';
import { MikroORM, type EntitySchema } from '@mikro-orm/postgresql';
import pg from 'pg';
import { migrations } from '../../migrations/index.ts';
import { codeOf, Refusal } from './errors.ts';

const LOCK_TIMEOUT_MS = 1000;
const RETRY_MS = 2000;
const LOCK_NOT_AVAILABLE = '55P03';

/** MikroORM declares and migrates the schema. Only these maintenance paths load it; queries go through Kysely. */
export function openOrm(url: string, entities: EntitySchema[] = [], lockTimeoutMs?: number): Promise<MikroORM> {
  return MikroORM.init({
    clientUrl: url,
    // MikroORM drops the address's parameters, such as `sslmode`; the driver reads them.
    driverOptions: { connectionString: url, lock_timeout: lockTimeoutMs },
    entities,
    discovery: { warnWhenNoEntities: false },
    // No entity is a view. Migrations make them for the release before, whose processes go on during an upgrade.
    schemaGenerator: { skipViews: [/./] },
    extensions: [Migrator],
    migrations: { migrationsList: migrations, tableName: 'migrations', snapshot: false, silent: true },
  });
}

/** Safe to call from several processes at once: one migrates, and the others wait and find nothing to do. */
export async function migrate(url: string): Promise<void> {
  const lock = new pg.Client({ connectionString: url, connectionTimeoutMillis: 15_000 });
  lock.on('error', () => {});
  await lock.connect();
  try {
    await lock.query(`select pg_advisory_lock(hashtext('perdure.migrate'))`);
    while (!(await applyPending(url))) await sleep(RETRY_MS);
  } finally {
    await lock.end();
  }
}

/** False if a table was too busy. Waiting for it any longer would hold up every query that came after. */
async function applyPending(url: string): Promise<boolean> {
  const orm = await openOrm(url, [], LOCK_TIMEOUT_MS);
  try {
    const executed = await orm.migrator.getExecuted();
    const unknown = executed.find(({ name }) => !migrations.some((known) => known.name === name));
    if (unknown) {
      throw new Refusal(
        'conflict',
        `The database has the migration ${unknown.name}, from a newer version of Perdure. Run that version or a later one.`,
      );
    }
    await orm.migrator.up();
    return true;
  } catch (error) {
    if (codeOf(error) === LOCK_NOT_AVAILABLE) return false;
    throw error;
  } finally {
    await orm.close();
  }
}
