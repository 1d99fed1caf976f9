import { sql } from 'kysely';
import type { BackgroundWork } from '../platform/background.ts';
import { updateRow } from '../platform/database.ts';
import { listPeople } from '../policy/terms.ts';
import { hasRole } from '../tenancy/actor.ts';
import { linkInWorkspace } from '../tenancy/links.ts';
import { findAutomation } from './access.ts';

/** Tells its owner that an automation was paused, or the admins if it has no owner left. */
export const emailPauseNotice: BackgroundWork = {
  name: 'email notices of pauses',
  workflow: 'emailPauseNotice',
  seconds: 2,
  wakeOn: ['automations'],
  pending: sql`select id, workspace_id, email_at from automations`,
  async round({ db, config, sendMail }, id) {
    const paused = await findAutomation(db, undefined, id);
    if (!paused?.emailAt) return;
    const { kind, name, workspaceId, memberId, pauseReason, notice } = paused;
    const to = (await listPeople(db, { workspaceId }))
      .filter((person) => (pauseReason === 'owner' ? hasRole(person, 'admin') : person.memberId === memberId))
      .map(({ email }) => email);
    const link = linkInWorkspace(config, workspaceId, `/${kind}s/${id}`);
    await sendMail({ to, subject: `The ${kind} ${name} was paused`, text: `${notice}\n\n${link}` });
    await updateRow(db, 'automations', id, { emailAt: null });
  },
};
