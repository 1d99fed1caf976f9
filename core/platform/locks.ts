import { sql } from 'kysely';
import type { Database } from './database.ts';

/** Waits for every other transaction that holds this name, and holds it until this one ends. */
export async function lockByName(tx: Database, name: string): Promise<void> {
  await sql`select pg_advisory_xact_lock(hashtextextended(${name}, 0))`.execute(tx);
}
