import { sql } from 'kysely';
import { secondsOf } from '../../contracts/durations.ts';
import type { BackgroundWork } from '../platform/background.ts';
import type { Config } from '../platform/config.ts';
import { now, secondsFromNow, updateRow } from '../platform/database.ts';
import type { Mail } from '../platform/mail.ts';
import { describeFindings } from '../policy/gate.ts';
import { listPeople } from '../policy/terms.ts';
import { linkInWorkspace } from '../tenancy/links.ts';
import { SECONDS_LEFT, toApproval, type ApprovalRow } from './approvals.ts';
import { canDecide } from './votes.ts';

const REMINDERS = 3;

/** Tells those who can answer a pending approval, and reminds them. An email may come twice, but is not dropped. */
export const emailApprovers: BackgroundWork = {
  name: 'email approvers',
  workflow: 'emailApprovers',
  seconds: 1,
  wakeOn: ['approvals'],
  pending: sql`select id, workspace_id, next_email_at from approvals where status = 'pending'`,
  async round({ db, config, sendMail }, id) {
    const due = db.selectFrom('approvals').where('status', '=', 'pending').where('nextEmailAt', '<=', now);
    const asked = await due.selectAll().select(SECONDS_LEFT).where('id', '=', id).executeTakeFirst();
    if (!asked) return;
    const approvers = (await listPeople(db, asked)).filter((person) => canDecide(asked, person));
    await sendMail({ to: approvers.map(({ email }) => email), ...compose(asked, config) });
    const nextEmailAt =
      asked.emailsSent < REMINDERS ? secondsFromNow(secondsOf(config.PERDURE_APPROVAL_REMINDER)) : null;
    await updateRow(db, 'approvals', id, { emailsSent: asked.emailsSent + 1, nextEmailAt });
  },
};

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
