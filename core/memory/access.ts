import { sql, type Expression, type SqlBool } from 'kysely';
import type { MemoryScope } from '../../contracts/memory.ts';
import { visibleTo } from '../conversations/access.ts';
import type { Database } from '../platform/database.ts';
import { findActor, requireOrganizationAdmin, requireRole, type Actor } from '../tenancy/actor.ts';

/** A member, and who else may come to see what they are given. */
export interface Reader extends Actor {
  /** Set where others read along, now or later. Nothing personal may be given then. */
  sharedIn?: { conversationId: string };
}

export interface RunOrigin {
  memberId: string;
  conversationId: string;
  rootConversationId: string | null;
}

/** Undefined once the member has left. */
export async function readerOfRun(db: Database, run: RunOrigin): Promise<Reader | undefined> {
  const conversationId = run.rootConversationId ?? run.conversationId;
  const [actor, { rows }] = await Promise.all([
    findActor(db, run.memberId),
    // A direct conversation from before its topic was shared goes on working in that topic's sandbox.
    sql`
      select from conversations left join topics on topics.id = topic_id
      where conversations.id = ${conversationId} and kind = 'direct' and (topics.shared and own_sandbox) is not true
    `.execute(db),
  ]);
  const alone = rows.length > 0 && !run.rootConversationId;
  return actor && (alone ? actor : { ...actor, sharedIn: { conversationId } });
}

/** What may be searched and opened. A group may gain readers, so from inside one only itself and its topic's groups. */
export function conversationsInReach(reader: Reader): Expression<SqlBool> {
  const here = reader.sharedIn?.conversationId;
  if (!here) return visibleTo(reader);
  return sql<SqlBool>`(${visibleTo(reader)} and (
    conversations.id = ${here} or conversations.kind = 'group'
      and conversations.topic_id = (select topic_id from conversations where conversations.id = ${here})
  ))`;
}

export function ownerOf(actor: Actor, scope: MemoryScope): string {
  return { personal: actor.memberId, workspace: actor.workspaceId, organization: actor.organizationId }[scope];
}

export function ownersReadBy({ memberId, workspaceId, organizationId, sharedIn }: Reader): string[] {
  return sharedIn ? [workspaceId, organizationId] : [memberId, workspaceId, organizationId];
}

/** The one rule for who reads a memory. A proposal may quote its conversation, so only that one's readers see it. */
export function readableBy(reader: Reader): Expression<SqlBool> {
  return sql<SqlBool>`(
    memories.owner_id = any(${ownersReadBy(reader)}) and (
      memories.status <> 'proposed'
      or exists (select from conversations where conversations.id = memories.conversation_id and ${visibleTo(reader)})
    )
  )`;
}

export function requireWriter(actor: Actor, scope: MemoryScope): void {
  if (scope === 'organization') requireOrganizationAdmin(actor, "change the organization's memory");
  else requireRole(actor, 'member', 'change memory');
}
