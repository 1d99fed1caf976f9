import type { ModelChoice } from '../../contracts/models.ts';
import { getConversation } from '../conversations/conversations.ts';
import { assertUsable } from '../models/routing.ts';
import { jsonb, type Database } from '../platform/database.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';

/** It applies from the conversation's next model call, also in the middle of a run. */
export async function chooseModel(db: Database, actor: Actor, id: string, choice: ModelChoice): Promise<ModelChoice> {
  requireRole(actor, 'member', "choose a conversation's model");
  await getConversation(db, actor, id);
  await assertUsable(db, actor, [choice.model]);
  await db
    .updateTable('conversations')
    .set({ modelChoice: jsonb(choice) })
    .where('id', '=', id)
    .execute();
  return choice;
}

export async function getModelChoice(db: Database, actor: Actor, id: string): Promise<ModelChoice> {
  return (await getConversation(db, actor, id)).modelChoice;
}
