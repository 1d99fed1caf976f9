import type { SelectQueryBuilder } from 'kysely';
import type { Page } from '../../contracts/common.ts';
import { withIsoTimes, type WithIsoTimes } from './rows.ts';

/** Turns rows fetched with a limit of `limit + 1` into a page. */
export function toPage<Item>(rows: Item[], limit: number, cursorOf: (item: Item) => string): Page<Item> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, nextCursor: last && rows.length > limit ? cursorOf(last) : null };
}

/** The first page of a query that is ordered, and already starts after its cursor. */
export async function readPage<Schema, Table extends keyof Schema, Row extends object>(
  query: SelectQueryBuilder<Schema, Table, Row>,
  limit: number,
  cursorOf: (item: WithIsoTimes<Row>) => string,
): Promise<Page<WithIsoTimes<Row>>> {
  const rows = (await query.limit(limit + 1).execute()) as Row[];
  return toPage(rows.map(withIsoTimes), limit, cursorOf);
}
