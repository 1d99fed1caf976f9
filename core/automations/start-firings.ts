import { sql } from 'kysely';
import type { Firing } from '../../contracts/automations.ts';
import type { StartedRun } from '../../contracts/runs.ts';
import { beginConversation } from '../actions/open-conversation.ts';
import { startRunIn } from '../actions/start-run.ts';
import { recordAudit } from '../audit/record.ts';
import { visibleTo } from '../conversations/access.ts';
import type { DueIn } from '../platform/chores.ts';
import { updateRow, type Row, type Transaction } from '../platform/database.ts';
import { isOutage, messageOf, RateLimited, Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { isSomebodyChatting } from '../runs/admission.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import {
  findAutomation,
  findOwner,
  getAutomation,
  requireOwner,
  type AutomationRef,
  type AutomationRow,
} from './access.ts';
import { addFiring, countWaiting, findOpenRuns, getFiring, IS_WAITING } from './firings.ts';
import { concludeFiring } from './outcomes.ts';
import { pauseForOwner } from './pausing.ts';
import { taskOf, titleOf } from './task.ts';
import { IN_PAUSED_WORKSPACE, isInPausedWorkspace } from './workspace-states.ts';

type Deps = Pick<Services, 'db' | 'outbox' | 'config' | 'log'>;

/** Of one automation in one round, so that a flood of events holds up nobody else's. */
const PER_ROUND = 10;
/** Of one automation's runs. The rest of a flood stays in its log, where a pause holds it and a limit bounds it. */
const MAX_QUEUED = 20;
/** More events a second than one worker could run. */
const IS_FLOODED = sql<boolean>`exists (
  select from firings where automation_id = automations.id and at > now() - interval '1 second' offset 20
)`;
export const MAX_WAITING = { schedule: 100, trigger: 10_000 };

/** Starts a run for each firing whose turn has come. */
export async function startWaiting(deps: Deps): Promise<DueIn> {
  const { rows } = await sql<{ id: string; isFlooded: boolean }>`
    select id, ${IS_FLOODED} as is_flooded from automations where id in (select automation_id from firings where ${IS_WAITING}) and (
      (pause_reason is null and not ${IN_PAUSED_WORKSPACE})
      or exists (select from firings where automation_id = automations.id and ${IS_WAITING} and manual)
    )
  `.execute(deps.db);
  if (rows.length === 0) return null;
  const isChatting = await isSomebodyChatting(deps.db);
  for (const { id, isFlooded } of rows) {
    // People and senders wait for their answers, which runs at full speed would slow down. Nobody waits for these.
    const allowance = isChatting || isFlooded ? 1 : PER_ROUND;
    for (let started = 0; started < allowance; started++) {
      const moved = await deps.db.transaction().execute(async (tx) => {
        const automation = await findAutomation(tx, undefined, id, { lock: true });
        return automation && startNext(tx, deps, automation);
      });
      if (!moved) break;
      deps.outbox.flush();
    }
  }
  return 0;
}

/**
 * Deals with the oldest waiting firing, unless it has to wait on. The run and the firing's record of it are one commit,
 * under the automation's lock, which is why none is lost and none starts twice.
 */
export async function startNext(tx: Transaction, deps: Deps, automation: AutomationRow): Promise<boolean> {
  const { id, definition, pauseReason } = automation;
  const takesTurns = definition.overlap !== 'allow' || definition.conversation === 'continue';
  const open = await findOpenRuns(tx, id);
  if (takesTurns ? open.length > 0 : open.filter(({ status }) => status === 'queued').length >= MAX_QUEUED)
    return false;
  const isHeld = pauseReason !== null || (await isInPausedWorkspace(tx, automation));
  const firing = await tx
    .selectFrom('firings')
    .selectAll()
    .where((eb) => eb.and({ automationId: id, manual: isHeld ? true : undefined }))
    .where(IS_WAITING)
    .orderBy('at')
    .limit(1)
    .executeTakeFirst();
  if (!firing) return false;
  const owner = await findOwner(tx, automation);
  if (!owner) {
    if (firing.manual) await updateRow(tx, 'firings', firing.id, { status: 'skipped', reason: 'Its owner left.' });
    await pauseForOwner(tx, automation);
    return false;
  }

  await sql`savepoint starting`.execute(tx);
  try {
    const { runId } = await startRunFor(tx, owner, automation, firing);
    await updateRow(tx, 'firings', firing.id, { status: 'started', runId, memberId: owner.memberId });
  } catch (error) {
    if (isOutage(error)) throw error;
    // Left waiting, it would block all that follow.
    await sql`rollback to savepoint starting`.execute(tx);
    await updateRow(tx, 'firings', firing.id, { memberId: owner.memberId });
    if (!(error instanceof Refusal)) deps.log.error({ err: error, automationId: id }, 'A firing could not start');
    await concludeFiring(tx, deps.config, automation, firing, { outcome: 'failed', text: messageOf(error) });
  }
  return true;
}

async function startRunFor(
  tx: Transaction,
  owner: Actor,
  automation: AutomationRow,
  firing: Row<'firings'>,
): Promise<StartedRun> {
  const { conversation, topicId, role, model, effort } = automation.definition;
  // One that was deleted, or that its owner has left, gives way to a new one.
  const continued =
    automation.conversationId &&
    (await tx
      .selectFrom('conversations')
      .select('id')
      .where('id', '=', automation.conversationId)
      .where(visibleTo(owner))
      .executeTakeFirst());
  const title = titleOf(automation, firing);
  const participantIds = automation.inGroup && conversation === 'continue' && !topicId ? [] : undefined;
  const { id: conversationId } =
    continued || (await beginConversation(tx, owner, { title, topicId, role, participantIds }, title));
  if (conversation === 'continue' && !continued) await updateRow(tx, 'automations', automation.id, { conversationId });
  const request = { task: taskOf(automation, firing), conversationId, model, effort, uploadIds: [] };
  return startRunIn(tx, owner, { ...request, trigger: automation.kind, delivery: 'queue' });
}

/** Runs a schedule now, or a trigger on an event from its log. Neither a pause nor a filter holds it back. */
export async function fireByHand(deps: Deps, actor: Actor, ref: AutomationRef, eventId?: string): Promise<Firing> {
  requireRole(actor, 'member', 'start a run');
  const firing = await deps.db.transaction().execute(async (tx) => {
    const automation = await getAutomation(tx, actor, ref, { lock: true });
    const { id, kind, name } = automation;
    requireOwner(actor, automation, 'run it');
    if ((await countWaiting(tx, id)) >= MAX_WAITING[kind]) {
      throw new RateLimited(`Too many runs of ${name} are waiting for their turn. Try again when some have ended.`, 60);
    }
    const event = eventId === undefined ? undefined : await getFiring(tx, actor, ref, eventId);
    const copied = { body: event?.body, eventId: event?.eventId, eventType: event?.eventType };
    const firingId = (await addFiring(tx, automation, { ...copied, manual: true, status: 'waiting' })) ?? '';
    await recordAudit(tx, { ...actor, action: `${kind}.${event ? 'replayed' : 'ran'}`, target: id, details: { name } });
    await startNext(tx, deps, automation);
    return getFiring(tx, actor, ref, firingId);
  });
  deps.outbox.flush();
  return firing;
}
