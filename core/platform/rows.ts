// From a row of Postgres to what the API answers.

type Iso<Value> = Value extends Date ? string : Value;
export type WithIsoTimes<Row> = { [Column in keyof Row]: Iso<Row[Column]> };

export function withIsoTimes<Row extends object>(row: Row): WithIsoTimes<Row> {
  const columns = Object.entries(row).map(([name, value]) => [
    name,
    value instanceof Date ? value.toISOString() : value,
  ]);
  return Object.fromEntries(columns) as WithIsoTimes<Row>;
}

/** Only these columns, so that a hash or a ciphertext beside them is never passed on. */
export function pick<Row, Column extends keyof Row>(row: Row, columns: readonly Column[]): Pick<Row, Column> {
  return Object.fromEntries(columns.map((name) => [name, row[name]])) as Pick<Row, Column>;
}
