import { now, secondsFromNow } from '../platform/database.ts';
import type { SendMail } from '../platform/mail.ts';
import type { Services } from '../platform/services.ts';
import { listPeople } from '../policy/terms.ts';
import { hasRole } from '../tenancy/actor.ts';
import { linkInWorkspace } from '../tenancy/links.ts';
import { updateAutomation } from './store.ts';

/** How long one worker has to send an email before another may. It is also the pause after a failure. */
const CLAIM_SECONDS = 60;

/** Tells its owner that an automation was paused, or the admins if it has no owner left. */
export async function emailNotices({ db, config }: Services, send: SendMail): Promise<void> {
  const due = db.selectFrom('automations').select('id').where('emailAt', '<=', now).limit(1).forUpdate().skipLocked();
  const claim = db
    .updateTable('automations')
    .set({ emailAt: secondsFromNow(CLAIM_SECONDS) })
    .where('id', '=', due)
    .returningAll();

  for (let paused; (paused = await claim.executeTakeFirst());) {
    const { id, kind, name, workspaceId, memberId, pauseReason, notice } = paused;
    const to = (await listPeople(db, { workspaceId }))
      .filter((person) => (pauseReason === 'owner' ? hasRole(person, 'admin') : person.memberId === memberId))
      .map(({ email }) => email);
    const link = linkInWorkspace(config, workspaceId, `/${kind}s/${id}`);
    if (to.length > 0) await send({ to, subject: `The ${kind} ${name} was paused`, text: `${notice}\n\n${link}` });
    await updateAutomation(db, id, { emailAt: null });
  }
}
