import { sql } from 'kysely';
import { KEPT_CONVERSATION_DAYS } from '../actions/retention.ts';
import { now, secondsFromNow, type Database } from '../platform/database.ts';

const KEPT_DAYS = 30;
/** Of a schedule's history, however old: a monthly one would otherwise show a single time. */
const KEPT_FIRINGS = 100;

/** An event's body is kept no longer than the workspace keeps the conversation that quotes it. */
export async function sweepLogs(db: Database): Promise<void> {
  const longAgo = secondsFromNow(-KEPT_DAYS * 86_400);
  await sql`
    delete from firings using (
      select automations.id, case when kind = 'trigger'
        then now() - make_interval(days => least(${KEPT_DAYS}::int, ${KEPT_CONVERSATION_DAYS}))
        else (
          select least(at, ${longAgo}) from firings where automation_id = automations.id
          order by at desc offset ${KEPT_FIRINGS} limit 1
        )
      end as surplus_until
      from automations join workspaces on workspaces.id = workspace_id
    ) limits
    where automation_id = limits.id and at <= surplus_until and status not in ('waiting', 'started')
  `.execute(db);
  await db.deleteFrom('webhookDeliveries').where('createdAt', '<', longAgo).execute();
  await db.deleteFrom('channelResults').where('createdAt', '<', longAgo).execute();
  await db
    .updateTable('webhooks')
    .set({ encryptedFormerSecret: null, formerSecretUntil: null })
    .where('formerSecretUntil', '<', now)
    .execute();
}
