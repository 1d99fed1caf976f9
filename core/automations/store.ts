import { sql } from 'kysely';
import type { AutomationKind, AutomationTask } from '../../contracts/automations.ts';
import { recordAudit } from '../audit/record.ts';
import { checkDestination } from '../channels/destinations.ts';
import { getTopic } from '../conversations/topics.ts';
import { assertUsable } from '../models/routing.ts';
import { jsonb, updateRow, type Database, type Transaction } from '../platform/database.ts';
import { isDuplicate, Refusal } from '../platform/errors.ts';
import { assertRoleExists } from '../runs/settings.ts';
import type { Actor } from '../tenancy/actor.ts';
import { lockToChange, requireAuthor, type AutomationRef, type AutomationRow } from './access.ts';
import { requireRoom } from './quota.ts';
import { requestSync } from './temporal-sync.ts';

interface Draft extends Partial<Pick<AutomationRow, 'nextAt' | 'encryptedSecret' | 'fromFile'>> {
  id: string;
  kind: AutomationKind;
  definition: AutomationRow['definition'];
}

/** Stores a new definition, or one in place of `old`'s. The acting member becomes its owner. */
export async function storeAutomation(
  tx: Transaction,
  actor: Actor,
  draft: Draft,
  old: AutomationRow | undefined,
): Promise<void> {
  const { id, kind, definition } = draft;
  const { workspaceId, memberId } = actor;
  requireAuthor(actor, kind);
  await checkTask(tx, actor, definition);
  if (!old) await requireRoom(tx, workspaceId, kind);
  const { name, topicId, role, conversation } = definition;
  // A conversation keeps the owner, topic and role that it began with.
  const goesOn = old?.memberId === memberId && old.definition.topicId === topicId && old.definition.role === role;
  const conversationId = goesOn && conversation === 'continue' ? old.conversationId : null;
  const values = { ...draft, name, memberId, conversationId, definition: jsonb(definition), failures: 0 };
  try {
    if (old) await updateRow(tx, 'automations', id, values);
    else
      await tx
        .insertInto('automations')
        .values({ ...values, workspaceId })
        .execute();
  } catch (error) {
    if (!isDuplicate(error)) throw error;
    throw new Refusal('conflict', `The workspace already has a ${kind} named ${name}. Choose another name.`);
  }
  if (kind === 'schedule') await requestSync(tx, id);
  // The prompt may be private, and the log is kept for good.
  const { prompt: _prompt, ...details } = definition;
  await recordAudit(tx, { ...actor, action: `${kind}.${old ? 'changed' : 'created'}`, target: id, details });
}

/** Finds now what would otherwise fail when nobody is watching. */
async function checkTask(db: Database, actor: Actor, task: AutomationTask): Promise<void> {
  if (task.topicId) await getTopic(db, actor, task.topicId);
  if (task.role) await assertRoleExists(db, actor, task.role);
  if (task.model) await assertUsable(db, actor, [task.model]);
  const webhooks = await db
    .selectFrom('webhooks')
    .select('name')
    .where('workspaceId', '=', actor.workspaceId)
    .execute();
  for (const destination of task.deliverTo) {
    if ('channel' in destination) await checkDestination(db, actor, destination);
    else if (!webhooks.some(({ name }) => name === destination.webhook)) {
      throw new Refusal('invalid', `There is no webhook named ${destination.webhook}. An admin can add one.`);
    }
  }
}

/** Its history goes with it. Its conversations stay, and a run that is under way goes on. */
export async function deleteAutomation(tx: Transaction, actor: Actor, ref: AutomationRef): Promise<void> {
  const { id, kind, name } = await lockToChange(tx, actor, ref);
  await tx.deleteFrom('automations').where('id', '=', id).execute();
  if (kind === 'schedule') await requestSync(tx, id);
  await recordAudit(tx, { ...actor, action: `${kind}.deleted`, target: id, details: { name } });
}

/** Postgres's, which every host agrees on. */
export async function readClock(db: Database): Promise<Date> {
  const { clock } = await db.selectNoFrom(sql<Date>`clock_timestamp()`.as('clock')).executeTakeFirstOrThrow();
  return clock;
}
