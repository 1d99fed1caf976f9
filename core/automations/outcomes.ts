import type { Config } from '../platform/config.ts';
import { updateRow, type Row, type Transaction } from '../platform/database.ts';
import type { AutomationRow } from './access.ts';
import { pauseWithNotice } from './pausing.ts';
import { postInChats, sendToWebhooks, type Result } from './results.ts';

const FAILURES_TO_PAUSE = 3;

/** Records how a firing ended, and passes its result on. The caller holds the automation's lock. */
export async function concludeFiring(
  tx: Transaction,
  config: Config,
  automation: AutomationRow,
  firing: Pick<Row<'firings'>, 'id' | 'at' | 'eventId'>,
  result: Result & { outcome: 'completed' | 'failed' },
): Promise<void> {
  const { outcome, text } = result;
  const unposted = await postInChats(tx, automation, result);
  const missing = await sendToWebhooks(tx, config, automation, firing, result);
  const reasons = [
    ...(outcome === 'failed' ? [text] : []),
    ...unposted,
    ...missing.map((name) => `The result was not sent to ${name}: that webhook has been deleted.`),
  ];
  await updateRow(tx, 'firings', firing.id, { status: outcome, reason: reasons.join(' ') || null });

  const failures = outcome === 'failed' ? automation.failures + 1 : 0;
  if (failures !== automation.failures) await updateRow(tx, 'automations', automation.id, { failures });
  if (failures < FAILURES_TO_PAUSE || automation.pauseReason) return;
  const notice = `It failed ${failures} times in a row. Its history has the errors. Mend the cause, then resume it.`;
  await pauseWithNotice(tx, automation, 'failing', notice);
}
