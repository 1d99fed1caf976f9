import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import type { Redaction } from '../../contracts/secrets.ts';
import type { Database } from '../platform/database.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { readBothLevels } from '../tenancy/settings.ts';

// RE2 takes linear time. With RegExp, one admin's pattern could freeze a worker that all workspaces share.
const compiled = new LRUCache<string, RE2JS>({ max: 1000, memoMethod: (pattern) => RE2JS.compile(pattern) });

export const compilePattern = (pattern: string): RE2JS => compiled.memo(pattern);

export async function findPatterns(db: Database, where: { workspaceId: string }): Promise<Redaction> {
  const { organization, workspace } = await readBothLevels(db, where, 'redaction');
  return { organization: organization?.patterns ?? [], workspace: workspace.patterns };
}

/** A pattern may spell out what it hides, so only admins see them. */
export function getRedaction(db: Database, actor: Actor): Promise<Redaction> {
  if (actor.organizationRole !== 'admin') requireRole(actor, 'admin', 'see what is redacted');
  return findPatterns(db, actor);
}
