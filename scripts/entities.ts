import { globSync } from 'node:fs';
import { join } from 'node:path';
import { EntitySchema, type TriggerDef } from '@mikro-orm/core';
import { WATCHED_TABLES } from '../core/platform/watched-tables.ts';

/** Every entity that a subject declares in its entities file. */
export async function allEntities(): Promise<EntitySchema[]> {
  const exported: unknown[] = [];
  // In turn, so that no two imports race for a file that both need.
  for (const file of globSync(join(import.meta.dirname, '../core/*/entities.{ts,js}')).sort()) {
    exported.push(...Object.values((await import(file)) as Record<string, unknown>));
  }
  const entities = exported.filter((value) => value instanceof EntitySchema);
  for (const [table, columns] of Object.entries(WATCHED_TABLES)) {
    const meta = entities.find((entity) => entity.meta.className === table)?.meta;
    if (!meta) throw new Error(`No entity declares the watched table ${table}.`);
    meta.triggers = [...meta.triggers.filter(({ name }) => name !== WAKE), wakeChores(table, columns)];
  }
  return entities;
}

const WAKE = 'wake_chores';
const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

function wakeChores(table: string, columns: string[]): TriggerDef {
  const changes = columns.map(snakeCase).map((column) => `old.${column} is distinct from new.${column}`);
  const matters = [`tg_op <> 'UPDATE'`, ...changes].join(' or ');
  return {
    name: WAKE,
    timing: 'after',
    events: columns.length > 0 ? ['insert', 'update', 'delete'] : ['insert', 'delete'],
    body: `if ${matters} then perform pg_notify('perdure_changes', '${table}'); end if; return null;`,
  };
}
