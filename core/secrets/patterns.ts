import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { RedactionPatterns, type Redaction, type RedactionLevel } from '../../contracts/secrets.ts';
import { recordAudit } from '../audit/record.ts';
import { jsonb, type Database, type Transaction } from '../platform/database.ts';
import { messageOf, Refusal } from '../platform/errors.ts';
import { requireOrganizationAdmin, requireRole, type Actor } from '../tenancy/actor.ts';

// RE2 takes linear time. With RegExp, one admin's pattern could freeze a worker that all workspaces share.
const compiled = new LRUCache<string, RE2JS>({ max: 1000, memoMethod: (pattern) => RE2JS.compile(pattern) });

export const compilePattern = (pattern: string): RE2JS => compiled.memo(pattern);

export const CheckedPatterns = RedactionPatterns.superRefine((patterns, context) => {
  for (const [index, pattern] of patterns.entries()) {
    const message = problemOf(pattern);
    if (message) context.addIssue({ code: 'custom', path: [index], message });
  }
});

function problemOf(pattern: string): string | undefined {
  try {
    return compilePattern(pattern).matches('') ? 'It matches empty text. Use + in place of *.' : undefined;
  } catch (error) {
    return `It is no RE2 pattern, which has no look-around or back-references (${messageOf(error)}).`;
  }
}

export async function findPatterns(db: Database, { workspaceId }: { workspaceId: string }): Promise<Redaction> {
  const organization = db.selectFrom('workspaces').select('organizationId').where('id', '=', workspaceId);
  const rows = await db
    .selectFrom('redactionLists')
    .select(['workspaceId', 'patterns'])
    .where((eb) => eb('ownerId', 'in', [organization, eb.val(workspaceId)]))
    .execute();
  return {
    organization: rows.find((row) => row.workspaceId === null)?.patterns ?? [],
    workspace: rows.find((row) => row.workspaceId !== null)?.patterns ?? [],
  };
}

/** A pattern may spell out what it hides, so only admins see them. */
export function getRedaction(db: Database, actor: Actor): Promise<Redaction> {
  if (actor.organizationRole !== 'admin') requireRole(actor, 'admin', 'see what is redacted');
  return findPatterns(db, actor);
}

export async function setRedaction(
  tx: Transaction,
  actor: Actor,
  level: RedactionLevel,
  patterns: string[],
): Promise<Redaction> {
  if (level === 'workspace') requireRole(actor, 'admin', 'change what is redacted');
  else requireOrganizationAdmin(actor, 'change what is redacted in every workspace');
  const [flaw] = CheckedPatterns.safeParse(patterns).error?.issues ?? [];
  if (flaw) throw new Refusal('invalid', `patterns.${flaw.path.join('.')}: ${flaw.message}`);
  const before = await findPatterns(tx, actor);
  if (isDeepStrictEqual(before[level], patterns)) return before;
  const { organizationId } = actor;
  const workspaceId = level === 'workspace' ? actor.workspaceId : null;
  const ownerId = workspaceId ?? organizationId;
  await tx
    .insertInto('redactionLists')
    .values({ ownerId, organizationId, workspaceId, patterns: jsonb(patterns) })
    .onConflict((conflict) => conflict.column('ownerId').doUpdateSet({ patterns: jsonb(patterns) }))
    .execute();
  const details = { patternsBefore: before[level].length, patternsAfter: patterns.length };
  await recordAudit(tx, { ...actor, workspaceId, action: 'redaction.changed', target: ownerId, details });
  return { ...before, [level]: patterns };
}
