import { secondsOf } from '../../contracts/durations.ts';
import type { Config } from '../platform/config.ts';
import { now, secondsFromNow } from '../platform/database.ts';
import type { Mail, SendMail } from '../platform/mail.ts';
import type { Services } from '../platform/services.ts';
import { describeFindings } from '../policy/gate.ts';
import { listPeople } from '../policy/terms.ts';
import { linkInWorkspace } from '../tenancy/links.ts';
import { SECONDS_LEFT, toApproval, type ApprovalRow } from './approvals.ts';
import { canDecide } from './votes.ts';

const REMINDERS = 3;
/** How long one worker has to send an email before another may. It is also the pause after a failure. */
const CLAIM_SECONDS = 60;

/** Tells those who can answer a pending approval, and reminds them. An email may come twice, but is not dropped. */
export async function emailApprovers({ db, config }: Services, send: SendMail): Promise<void> {
  const due = db
    .selectFrom('approvals')
    .select('id')
    .where('status', '=', 'pending')
    .where('nextEmailAt', '<=', now)
    .limit(1)
    .forUpdate()
    .skipLocked();
  const claim = db
    .updateTable('approvals')
    .set({ nextEmailAt: secondsFromNow(CLAIM_SECONDS) })
    .where('id', '=', due)
    .returningAll()
    .returning(SECONDS_LEFT);

  for (let approval; (approval = await claim.executeTakeFirst());) {
    const asked = approval;
    const approvers = (await listPeople(db, asked)).filter((person) => canDecide(asked, person));
    if (approvers.length > 0) await send({ to: approvers.map(({ email }) => email), ...compose(asked, config) });
    const nextEmailAt =
      asked.emailsSent < REMINDERS ? secondsFromNow(secondsOf(config.PERDURE_APPROVAL_REMINDER)) : null;
    await db
      .updateTable('approvals')
      .set({ emailsSent: asked.emailsSent + 1, nextEmailAt })
      .where('id', '=', asked.id)
      .execute();
  }
}

function compose(row: ApprovalRow, config: Config): Omit<Mail, 'to'> {
  const { id, title, memberName, agentReason, findings, expiresAt } = toApproval(row);
  const link = linkInWorkspace(config, row.workspaceId, `/approvals/${id}`);
  const paragraphs = [
    `A run that ${memberName} started waits for your approval:`,
    `    ${title}`,
    agentReason && `The agent's reason: ${agentReason}`,
    describeFindings(findings),
    expiresAt && `It expires at ${expiresAt}.`,
    `Read it in full, and answer: ${link}`,
  ];
  const subject = `${row.emailsSent > 0 ? 'Still waiting' : 'Approval needed'}: ${title}`;
  return { subject, text: paragraphs.filter(Boolean).join('\n\n') };
}
