import { queueResult } from '../channels/destinations.ts';
import type { Config } from '../platform/config.ts';
import type { Row, Transaction } from '../platform/database.ts';
import { linkInWorkspace } from '../tenancy/links.ts';
import type { AutomationRow } from './access.ts';
import { addDelivery } from './deliveries.ts';

export interface Result {
  outcome: 'completed' | 'failed' | 'paused';
  /** The answer, the error or the notice. */
  text: string;
  runId?: string;
  conversationId?: string;
}

export function runUrl(config: Config, workspaceId: string, runId: string): string {
  return linkInWorkspace(config, workspaceId, `/runs/${runId}`);
}

/** Returns a sentence for each chat that it cannot go to. */
export async function postInChats(tx: Transaction, automation: AutomationRow, result: Result): Promise<string[]> {
  const { id, kind, name: automationName, memberId, definition } = automation;
  const path = result.conversationId ? `/conversations/${result.conversationId}` : `/${kind}s/${id}`;
  const problems: string[] = [];
  for (const destination of definition.deliverTo.filter((one) => 'channel' in one)) {
    const problem = await queueResult(tx, memberId, destination, { automationName, path, ...result });
    if (problem) problems.push(`The result was not sent to ${destination.channel}/${destination.chat}. ${problem}`);
  }
  return problems;
}

/** Returns the names of the webhooks that no longer exist. */
export async function sendToWebhooks(
  tx: Transaction,
  config: Config,
  { id, kind, name, workspaceId, memberId, definition }: AutomationRow,
  firing: Pick<Row<'firings'>, 'id' | 'at' | 'eventId'>,
  { outcome, text, runId, conversationId }: Result,
): Promise<string[]> {
  const data = {
    automation: { id, kind, name },
    firing: { id: firing.id, at: firing.at, eventId: firing.eventId },
    memberId,
    status: outcome,
    ...(outcome === 'completed' ? { text } : { error: text }),
    ...(runId && { runId, conversationId, url: runUrl(config, workspaceId, runId) }),
  };
  const missing: string[] = [];
  for (const destination of definition.deliverTo.filter((one) => 'webhook' in one)) {
    const webhook = await tx
      .selectFrom('webhooks')
      .select('id')
      .where((eb) => eb.and({ workspaceId, name: destination.webhook }))
      .executeTakeFirst();
    if (webhook)
      await addDelivery(tx, webhook.id, { workspaceId, type: 'automation.result', data, runId, conversationId });
    else missing.push(destination.webhook);
  }
  return missing;
}
