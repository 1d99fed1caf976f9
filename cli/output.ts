import { stripVTControlCharacters } from 'node:util';

/** Tells a person what is going on. */
export type Report = (text: string) => void;

/** Progress and warnings go to standard error, so that standard output holds only the result. */
export function report(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** One value a line. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value));
}

export function printLink({ url, expiresAt }: { url: string; expiresAt: string }): void {
  print(url);
  report(`It works once, until ${expiresAt}.`);
}

/** A cell may hold what a model or an outside service wrote, so each is made printable, on one line. */
export function formatTable(cells: string[][]): string {
  const rows = cells.map((row) => row.map((cell) => printable(cell).replaceAll(/[\n\t]/g, ' ')));
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const formatRow = (row: string[]): string => row.map((cell, column) => cell.padEnd(widthOf(column))).join('  ');
  return rows.map((row) => formatRow(row).trimEnd()).join('\n');
}

/** By heading. */
export type Columns<Item> = Record<string, (item: Item) => string | number | null | undefined>;

export function formatRows<Item>(items: Item[], columns: Columns<Item>): string {
  const rows = items.map((item) => Object.values(columns).map((cell) => String(cell(item) ?? '')));
  return formatTable([Object.keys(columns), ...rows]);
}

/** What models and commands write could otherwise move the cursor, retitle the window or fill the clipboard. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replaceAll(/[^\P{Cc}\n\t]/gu, '');
}
