import { now, secondsFromNow, type Database, type Row } from '../platform/database.ts';
import { derivedId } from '../platform/ids.ts';
import type { SendMail } from '../platform/mail.ts';
import type { Services } from '../platform/services.ts';
import { listPeople, type Person } from '../policy/terms.ts';
import { hasRole } from '../tenancy/actor.ts';
import { linkInWorkspace } from '../tenancy/links.ts';

type Alert = Omit<Row<'adminAlerts'>, 'id' | 'sendAt'>;

/** How long one worker has to send an email before another may. It is also the pause after a failure. */
const CLAIM_SECONDS = 60;

/** Does nothing if an alert about the same was raised before. */
export async function raiseAlert(db: Database, about: (string | number)[], alert: Alert): Promise<void> {
  await db
    .insertInto('adminAlerts')
    .values({ id: derivedId('alr', ...about), ...alert })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function emailAlerts({ db, config }: Pick<Services, 'db' | 'config'>, send: SendMail): Promise<void> {
  const due = db.selectFrom('adminAlerts').select('id').where('sendAt', '<=', now).limit(1).forUpdate().skipLocked();
  const claim = db
    .updateTable('adminAlerts')
    .set({ sendAt: secondsFromNow(CLAIM_SECONDS) })
    .where('id', '=', due)
    .returningAll();
  for (let alert; (alert = await claim.executeTakeFirst());) {
    const to = [...new Set((await findAudience(db, alert)).map(({ email }) => email))];
    const link = linkInWorkspace(config, alert.workspaceId, alert.consolePath);
    if (to.length > 0) await send({ to, subject: alert.subject, text: `${alert.text}\n\n${link}` });
    await db.updateTable('adminAlerts').set({ sendAt: null }).where('id', '=', alert.id).execute();
  }
}

async function findAudience(db: Database, { workspaceId, audience }: Alert): Promise<Person[]> {
  const people = await listPeople(db, { workspaceId });
  if (audience === 'workspace') return people.filter((person) => hasRole(person, 'admin'));
  const everyone = people[0] ? await listPeople(db, { organizationId: people[0].organizationId }) : [];
  return everyone.filter(({ organizationRole }) => organizationRole === 'admin');
}
