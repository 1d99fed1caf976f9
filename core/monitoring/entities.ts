import { defineEntity, p } from '@mikro-orm/core';
import type { ChoreState, ProcessKind } from '../../contracts/operations.ts';

/** What an API or a worker last said of itself. */
export const Process = defineEntity({
  name: 'processes',
  properties: {
    /** The same after a restart, so that the new process replaces the old. */
    id: p.text().primary(),
    kind: p.text().$type<ProcessKind>(),
    hostname: p.text(),
    version: p.text(),
    memoryBytes: p.bigint('number'),
    diskBytes: p.bigint('number'),
    diskFreeBytes: p.bigint('number'),
    chores: p.json<ChoreState[]>().defaultRaw(`'[]'`),
    startedAt: p.datetime(),
    seenAt: p.datetime(),
  },
});

/** A worker went down while it was busy with one piece of work. */
export const Strike = defineEntity({
  name: 'strikes',
  properties: {
    id: p.text().primary(),
    /** The same for every attempt at one activity. */
    work: p.text(),
    harm: p.text().$type<Harm>(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
});

export type Harm = 'blocked' | 'killed';
