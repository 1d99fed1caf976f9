import {
  CamelCasePlugin,
  Kysely,
  PostgresDialect,
  PostgresQueryCompiler,
  sql,
  type Compilable,
  type QueryCompiler,
  type RawBuilder,
  type Selectable,
  type Transaction as KyselyTransaction,
  type UpdateObject,
} from 'kysely';
import pg from 'pg';
import { packNumber, parsePacked } from './exact-json.ts';
import type { Logger } from './log.ts';
import { withPreparedStatements } from './prepared-statements.ts';
import { storable } from './text.ts';

/** Filled by core/schema/tables.ts, from every subject's entities. */
export interface Tables {}

export type Row<Table extends keyof Tables> = Selectable<Tables[Table]>;

/** The pool or an open transaction. */
export type Database = Kysely<Tables>;
/** Asked for by functions that are only right as part of a larger commit. */
export type Transaction = KyselyTransaction<Tables>;

/** A new connection has to prepare every statement again, which would slow the first work after each short lull. */
const IDLE_MS = 5 * 60_000;

export function openDatabase(url: string, log?: Logger): Database {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.JSONB, parsePacked);
  const pool = new pg.Pool({
    connectionString: url,
    types,
    max: 10,
    connectionTimeoutMillis: 15_000,
    idleTimeoutMillis: IDLE_MS,
    keepAlive: true,
  });
  // Without listeners, a connection that Postgres drops takes the process down with it.
  pool.on('connect', (client) => client.on('error', () => {}));
  pool.on('error', (error) => log?.warn({ reason: error.message }, 'An idle database connection was lost'));
  return new Kysely<Tables>({
    dialect: new StorableDialect({ pool: withPreparedStatements(pool) }),
    plugins: [new CamelCasePlugin({ maintainNestedObjectKeys: true })],
  });
}

/** A value for a `jsonb` column. Passed bare, an array would be sent as a Postgres array. */
export function jsonb<T>(value: T): RawBuilder<T> {
  const json = JSON.stringify(value, function (this: Record<string, unknown>, key, item: unknown) {
    return typeof item === 'string' ? storable(item) : packNumber.call(this, key, item);
  });
  return sql<T>`${value === null ? null : json}::jsonb`;
}

type TableWithId = { [Table in keyof Tables]: Tables[Table] extends { id: unknown } ? Table : never }[keyof Tables];

/** Changes the row with that id, if there is one. It checks nobody's rights. */
export async function updateRow<Table extends TableWithId>(
  db: Database,
  table: Table,
  id: string,
  changes: UpdateObject<Tables, Table>,
): Promise<void> {
  // Kysely cannot tell the columns of a table that is only a type parameter.
  const untyped = db as unknown as Kysely<Record<string, Record<string, unknown>>>;
  await untyped.updateTable<string>(table).set(changes).where('id', '=', id).execute();
}

/** Postgres's clock, the only one that several hosts agree on. */
export const now = sql<Date>`now()`;

export function secondsFromNow(seconds: number): RawBuilder<Date> {
  return sql<Date>`now() + make_interval(secs => ${seconds})`;
}

/** Below zero if the time has passed. */
export function secondsUntil(time: RawBuilder<unknown>): RawBuilder<number | null> {
  return sql`extract(epoch from ${time} - now())::float8`;
}

/** For a hot path: building a query of many joins takes longer than Postgres needs to answer it. */
export function compileOnce<Result>(
  db: Database,
  build: (key: string) => Compilable<Result>,
): (key: string) => Promise<Result[]> {
  const placeholder = 'the key of a compiled query';
  const compiled = build(placeholder).compile();
  return async (key) => {
    const parameters = compiled.parameters.map((value) => (value === placeholder ? storable(key) : value));
    return (await db.executeQuery<Result>({ ...compiled, parameters })).rows;
  };
}

/** Every text parameter passes the sanitiser here, so that no caller can forget it. */
class StorableCompiler extends PostgresQueryCompiler {
  protected override addParameter(parameter: unknown): void {
    super.addParameter(typeof parameter === 'string' ? storable(parameter) : parameter);
  }
}

class StorableDialect extends PostgresDialect {
  override createQueryCompiler(): QueryCompiler {
    return new StorableCompiler();
  }
}
