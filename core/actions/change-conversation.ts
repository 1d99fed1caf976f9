import type { ChangeConversation, Conversation } from '../../contracts/conversations.ts';
import { setTitle } from '../agent/titles.ts';
import { getConversation } from '../conversations/conversations.ts';
import { viewConversation } from '../conversations/listing.ts';
import type { Database } from '../platform/database.ts';
import { refuseReadKey, requireRole, type Actor } from '../tenancy/actor.ts';

export function changeConversation(
  db: Database,
  actor: Actor,
  id: string,
  { title, ...marks }: ChangeConversation,
): Promise<Conversation> {
  refuseReadKey(actor, 'change a conversation');
  if (title) requireRole(actor, 'member', 'rename a conversation');
  return db.transaction().execute(async (tx) => {
    const conversation = await getConversation(tx, actor, id, { lock: true });
    if (title) await setTitle(tx, conversation, title, 'member');
    if (marks.pinned !== undefined || marks.archived !== undefined) {
      await tx
        .insertInto('conversationMarks')
        .values({ ...marks, conversationId: id, memberId: actor.memberId, workspaceId: actor.workspaceId })
        .onConflict((conflict) => conflict.columns(['conversationId', 'memberId']).doUpdateSet(marks))
        .execute();
    }
    return viewConversation(tx, actor, id);
  });
}
