import type { WithSeen } from '../../contracts/common.ts';
import type { ModelChoice } from '../../contracts/models.ts';
import { getConversation } from '../conversations/conversations.ts';
import { assertUsable } from '../models/routing.ts';
import { jsonb, updateRow, type Database, type Transaction } from '../platform/database.ts';
import { lockByName } from '../platform/locks.ts';
import { refuseStaleSave } from '../platform/stale-saves.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';

/** It applies from the conversation's next model call, also in the middle of a run. */
export async function chooseModel(
  tx: Transaction,
  actor: Actor,
  id: string,
  { seen, ...choice }: WithSeen<ModelChoice>,
): Promise<ModelChoice> {
  requireRole(actor, 'member', "choose a conversation's model");
  await lockByName(tx, `model of ${id}`);
  refuseStaleSave(seen, await getModelChoice(tx, actor, id), choice);
  await assertUsable(tx, actor, [choice.model]);
  await updateRow(tx, 'conversations', id, { modelChoice: jsonb(choice) });
  return choice;
}

export async function getModelChoice(db: Database, actor: Actor, id: string): Promise<ModelChoice> {
  return (await getConversation(db, actor, id)).modelChoice;
}
