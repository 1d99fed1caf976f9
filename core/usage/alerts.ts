import { sql } from 'kysely';
import type { BackgroundWork } from '../platform/background.ts';
import { updateRow, type Database, type Row } from '../platform/database.ts';
import { derivedId } from '../platform/ids.ts';
import { listPeople, type Person } from '../policy/terms.ts';
import { hasRole } from '../tenancy/actor.ts';
import { linkInWorkspace } from '../tenancy/links.ts';

type Alert = Omit<Row<'adminAlerts'>, 'id' | 'sendAt'>;

/** Does nothing if an alert about the same was raised before. */
export async function raiseAlert(db: Database, about: (string | number)[], alert: Alert): Promise<void> {
  await db
    .insertInto('adminAlerts')
    .values({ id: derivedId('alr', ...about), ...alert })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export const emailAdmins: BackgroundWork = {
  name: 'email alerts',
  workflow: 'emailAdmins',
  seconds: 1,
  wakeOn: ['adminAlerts'],
  pending: sql`select id, workspace_id, send_at from admin_alerts`,
  async round({ db, config, sendMail }, id) {
    const alert = await db.selectFrom('adminAlerts').selectAll().where('id', '=', id).executeTakeFirst();
    if (!alert?.sendAt) return;
    const to = [...new Set((await findAudience(db, alert)).map(({ email }) => email))];
    const link = linkInWorkspace(config, alert.workspaceId, alert.consolePath);
    await sendMail({ to, subject: alert.subject, text: `${alert.text}\n\n${link}` });
    await updateRow(db, 'adminAlerts', id, { sendAt: null });
  },
};

async function findAudience(db: Database, { workspaceId, audience }: Alert): Promise<Person[]> {
  const people = await listPeople(db, { workspaceId });
  if (audience === 'workspace') return people.filter((person) => hasRole(person, 'admin'));
  const everyone = people[0] ? await listPeople(db, { organizationId: people[0].organizationId }) : [];
  return everyone.filter(({ organizationRole }) => organizationRole === 'admin');
}
