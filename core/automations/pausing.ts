import type { PauseReason, Resume } from '../../contracts/automations.ts';
import { recordAudit } from '../audit/record.ts';
import { listTopics } from '../conversations/topics.ts';
import type { Config } from '../platform/config.ts';
import { jsonb, now, updateRow, type Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import {
  findAutomation,
  findOwner,
  findPromptRule,
  lockToChange,
  type AutomationRef,
  type AutomationRow,
} from './access.ts';
import { announce } from './deliveries.ts';
import { skipWaiting } from './firings.ts';
import { postInChats } from './results.ts';
import { readClock } from './store.ts';
import { requestSync } from './temporal-sync.ts';
import { nextTime } from './timing.ts';
import { replaceTriggerSecret } from './triggers.ts';

/** Pausing one that is paused changes nothing. */
export async function pauseAutomation(tx: Transaction, actor: Actor, ref: AutomationRef): Promise<void> {
  const automation = await lockToChange(tx, actor, ref);
  if (automation.pauseReason) return;
  await halt(tx, automation, 'member', null);
  const { id, kind, name } = automation;
  await recordAudit(tx, { ...actor, action: `${kind}.paused`, target: id, details: { name, reason: 'member' } });
}

/** For a pause that no member asked for. The caller holds the automation's lock. */
export async function pauseWithNotice(
  tx: Transaction,
  automation: AutomationRow,
  reason: Exclude<PauseReason, 'member'>,
  notice: string,
): Promise<void> {
  const { id, kind, name, workspaceId, memberId } = automation;
  await halt(tx, automation, reason, notice);
  await recordAudit(tx, { workspaceId, action: `${kind}.paused`, target: id, details: { name, reason } });
  const data = { automation: { id, kind, name }, memberId, reason };
  await announce(tx, { workspaceId, type: 'automation.paused', data });
  await postInChats(tx, automation, { outcome: 'paused', text: `The ${kind} ${name} was paused. ${notice}` });
}

/** A trigger keeps its waiting events, and stores new ones: their senders were told that they would be dealt with. */
async function halt(tx: Transaction, { id, kind }: AutomationRow, reason: PauseReason, notice: string | null) {
  await updateRow(tx, 'automations', id, { pauseReason: reason, notice, emailAt: notice ? now : null, nextAt: null });
  if (kind !== 'schedule') return;
  await skipWaiting(tx, id, 'The schedule was paused before its turn came.');
  await requestSync(tx, id);
}

export async function pauseForOwner(tx: Transaction, automation: AutomationRow): Promise<void> {
  if (automation.pauseReason === 'owner') return;
  const notice = 'Its owner has left the workspace, or may no longer start runs. An admin can take it over.';
  await pauseWithNotice(tx, automation, 'owner', notice);
}

/** Does not wait for their next times, so that an admin can take them over before one is missed. */
export async function pauseOwnerless({ db }: Pick<Services, 'db'>): Promise<void> {
  const ownerless = await db
    .selectFrom('automations')
    .innerJoin('members', 'members.id', 'automations.memberId')
    .select('automations.id')
    .where((eb) => eb('members.removedAt', 'is not', null).or('members.role', '=', 'viewer'))
    .where('pauseReason', 'is distinct from', 'owner')
    .where((eb) => eb('kind', '=', 'trigger').or('nextAt', 'is not', null).or('pauseReason', 'is not', null))
    .execute();
  for (const { id } of ownerless) {
    await db.transaction().execute(async (tx) => {
      const automation = await findAutomation(tx, undefined, id, { lock: true });
      if (automation && !(await findOwner(tx, automation))) await pauseForOwner(tx, automation);
    });
  }
}

/** A schedule goes on from now: the times that passed meanwhile are not made up for. */
export async function resumeAutomation(
  tx: Transaction,
  actor: Actor,
  ref: AutomationRef,
  { discardWaiting }: Resume,
): Promise<void> {
  const automation = await lockToChange(tx, actor, ref);
  const { id, kind, name } = automation;
  if (!automation.pauseReason) return;
  if (!(await findOwner(tx, automation))) {
    throw new Refusal('conflict', `The owner of the ${kind} ${name} can no longer start runs. Take it over first.`);
  }
  if (discardWaiting) await skipWaiting(tx, id, 'It came during a pause, and was discarded.');
  const nextAt = automation.kind === 'schedule' ? nextTime(automation.definition, await readClock(tx)) : null;
  await updateRow(tx, 'automations', id, { pauseReason: null, notice: null, emailAt: null, failures: 0, nextAt });
  if (kind === 'schedule') await requestSync(tx, id);
  await recordAudit(tx, { ...actor, action: `${kind}.resumed`, target: id, details: { name, discardWaiting } });
}

/** One that was paused or private stays paused, until its new owner has read it and resumes it. */
export async function takeOver(tx: Transaction, config: Config, actor: Actor, ref: AutomationRef): Promise<void> {
  requireRole(actor, 'admin', `take a ${ref.kind} over`);
  const automation = await lockToChange(tx, actor, ref);
  const { id, kind, name, memberId, definition, pauseReason } = automation;
  if (memberId === actor.memberId) return;
  const isUnread = !(await findPromptRule(tx, actor))(automation);
  if (isUnread && (await findOwner(tx, automation))) {
    const way = 'You can pause or delete it, or ask them to share it with admins.';
    throw new Refusal('forbidden', `The ${kind} ${name} is private to its owner. ${way}`);
  }
  const topicId = (await listTopics(tx, actor)).find((topic) => topic.id === definition.topicId)?.id;
  await updateRow(tx, 'automations', id, {
    memberId: actor.memberId,
    conversationId: null,
    definition: jsonb({ ...definition, topicId }),
    ...((isUnread || pauseReason === 'owner') && { pauseReason: 'member', notice: null, emailAt: null, nextAt: null }),
  });
  if (kind === 'schedule') await requestSync(tx, id);
  await recordAudit(tx, { ...actor, action: `${kind}.taken-over`, target: id, details: { name, from: memberId } });
  // The former owner knows the secret, and could otherwise start runs as the new one.
  if (kind === 'trigger') await replaceTriggerSecret(tx, config, actor, id, {});
}
