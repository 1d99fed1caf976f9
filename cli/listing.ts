import type { Command } from 'commander';
import type { Client } from '../client/index.ts';
import type { Page, PageQuery } from '../contracts/common.ts';
import { connect } from './connect.ts';
import { formatTable, print, printJson } from './output.ts';

/** Adds `ls`, which prints a table with these columns, or with `--json` the items whole. */
export function addListing<Item>(
  parent: Command,
  description: string,
  list: (client: Client) => Promise<Item[]>,
  columns: Record<string, (item: Item) => string>,
): void {
  parent
    .command('ls', { isDefault: true })
    .description(description)
    .option('--json', 'print one JSON array')
    .action(async ({ json }: { json?: boolean }) => {
      const items = await list(await connect());
      if (json) return printJson(items);
      const rows = items.map((item) => Object.values(columns).map((cell) => cell(item)));
      print(formatTable([Object.keys(columns), ...rows]));
    });
}

/** The items of every page. */
export async function listAll<Item>(load: (query: PageQuery) => Promise<Page<Item>>): Promise<Item[]> {
  const all: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await load({ cursor, limit: 200 });
    all.push(...page.items);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return all;
}
