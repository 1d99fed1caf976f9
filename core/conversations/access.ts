import { sql, type Expression, type SqlBool } from 'kysely';

/** An actor, or the columns that name one in an outer query. */
export type Reader = Record<'workspaceId' | 'memberId', string | Expression<string>>;

/** The one rule for who reads a conversation, and with it its messages, runs, events and artifacts. */
export function visibleTo({ workspaceId, memberId }: Reader): Expression<SqlBool> {
  return sql<SqlBool>`(
    conversations.workspace_id = ${workspaceId} and conversations.deleted_at is null
    and conversations.root_id is null and case conversations.kind
      when 'direct' then conversations.member_id = ${memberId}
      else conversations.id in (select conversation_id from participants where member_id = ${memberId})
        or conversations.topic_id in (select topic_id from topic_participants where member_id = ${memberId})
    end
  )`;
}

/** The same rule, asked the other way round: the ids of the members who read a conversation. */
export const READERS = sql<string[]>`case conversations.kind
  when 'direct' then array[conversations.member_id]
  else array(
    select member_id from participants where conversation_id = conversations.id
    union select member_id from topic_participants where topic_id = conversations.topic_id
    order by member_id
  )
end`;
