import type { z } from 'zod';
import type { Config } from '../platform/config.ts';
import type { Database, Transaction } from '../platform/database.ts';
import type { Actor } from '../tenancy/actor.ts';

/** One top-level key of the workspace file. What `read` gives must be fit to `apply`, and change nothing then. */
export interface Section<Value = unknown> {
  name: string;
  schema: z.ZodType<Value>;
  /** Undefined leaves the section out of an export. */
  read(context: { db: Database; actor: Actor; config: Config }): Promise<unknown>;
  /** The names of what it holds that no export could bring back. Applying deletes one only with `prune`. */
  irreplaceable?(db: Database, actor: Actor): Promise<{ name: string }[]>;
  /** All sections share the transaction, so a refusal from one undoes the others. The actor is an admin. */
  apply(context: { tx: Transaction; actor: Actor; config: Config }, value: Value): Promise<unknown>;
}

export function defineSection<Value>(section: Section<Value>): Section {
  return section;
}
