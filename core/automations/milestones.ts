import type { Approval } from '../../contracts/approvals.ts';
import { takeMilestones, type Milestone } from '../events/milestones.ts';
import type { Config } from '../platform/config.ts';
import { updateRow, type Transaction } from '../platform/database.ts';
import type { Services } from '../platform/services.ts';
import { linkInWorkspace } from '../tenancy/links.ts';
import { findAutomation, type AutomationRow } from './access.ts';
import { announce } from './deliveries.ts';
import { concludeFiring } from './outcomes.ts';
import { runUrl } from './results.ts';

const BATCH = 50;

/** Tells webhooks what runs have done, and gives each firing its run's outcome. */
export async function followMilestones({ db, config }: Pick<Services, 'db' | 'config'>): Promise<void> {
  for (let taken = BATCH; taken === BATCH;) {
    taken = await db.transaction().execute(async (tx) => {
      const milestones = await takeMilestones(tx, BATCH);
      for (const milestone of milestones) await follow(tx, config, milestone);
      return milestones.length;
    });
  }
}

async function follow(tx: Transaction, config: Config, milestone: Milestone): Promise<void> {
  const { workspaceId, conversationId, runId, memberId, trigger, type, createdAt } = milestone;
  const automation = trigger === 'schedule' || trigger === 'trigger' ? await settle(tx, config, milestone) : undefined;
  const data = {
    runId,
    conversationId,
    memberId,
    trigger,
    automation: automation ? { id: automation.id, kind: automation.kind, name: automation.name } : null,
    url: runUrl(config, workspaceId, runId),
    ...detailsOf(config, milestone),
  };
  await announce(tx, { workspaceId, type, data, runId, at: createdAt });
}

/** Nothing that was said: an admin chooses where these go, and may not read the conversation. */
function detailsOf(config: Config, { type, data, workspaceId }: Milestone): object {
  if (type === 'run.failed') return { errorCode: data.code };
  if (!type.startsWith('approval.')) return {};
  const { id, status, subject, expiresAt } = data.approval as Approval;
  const url = linkInWorkspace(config, workspaceId, `/approvals/${id}`);
  return {
    approval: { id, status, kind: subject.kind, tool: subject.kind === 'call' ? subject.tool : null, expiresAt, url },
  };
}

async function settle(tx: Transaction, config: Config, milestone: Milestone): Promise<AutomationRow | undefined> {
  const { type, runId, conversationId, data } = milestone;
  const firing = await tx
    .selectFrom('firings')
    .select(['id', 'automationId', 'at', 'eventId'])
    .where('runId', '=', runId)
    .executeTakeFirst();
  const automation = firing && (await findAutomation(tx, undefined, firing.automationId, { lock: true }));
  if (!firing || !automation) return undefined;
  if (type === 'run.resumed') await updateRow(tx, 'firings', firing.id, { status: 'started', reason: null });
  if (type === 'run.stopped') await updateRow(tx, 'firings', firing.id, { status: 'stopped' });
  if (type !== 'run.completed' && type !== 'run.failed') return automation;

  const outcome = type === 'run.completed' ? 'completed' : 'failed';
  const answer = tx.selectFrom('messages').select('text').where('id', '=', String(data.messageId));
  const conversation = await tx
    .selectFrom('conversations')
    .select(answer.as('answer'))
    .where('id', '=', conversationId)
    .where('deletedAt', 'is', null)
    .executeTakeFirst();
  if (conversation) {
    const text = conversation.answer ?? String(data.error);
    await concludeFiring(tx, config, automation, firing, { outcome, text, runId, conversationId });
  } else {
    await updateRow(tx, 'firings', firing.id, { status: outcome, reason: 'Its conversation was deleted.' });
  }
  return automation;
}
