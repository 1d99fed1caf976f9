import type { BackgroundRound } from '../contracts/workflows.ts';
import { purgeDeleted } from '../core/actions/delete-conversation.ts';
import { purgeWorkspace } from '../core/actions/delete-workspace.ts';
import { emailApprovers } from '../core/approvals/emails.ts';
import { emailPauseNotice } from '../core/automations/emails.ts';
import { deliverWebhooks } from '../core/automations/send-webhooks.ts';
import { runInBackground, type BackgroundWork } from '../core/platform/background.ts';
import type { Chore, DueIn } from '../core/platform/chores.ts';
import { Refusal } from '../core/platform/errors.ts';
import type { Services } from '../core/platform/services.ts';
import { openMemberMail } from '../core/team/addresses.ts';
import { emailAdmins } from '../core/usage/alerts.ts';
import { attempt } from './attempt.ts';
import type { Strikes } from './watchdog/strikes.ts';

const WORK = [deliverWebhooks, purgeDeleted, purgeWorkspace];
const MAIL = [emailAdmins, emailApprovers, emailPauseNotice];

/** For each kind of background work, the activity that does a round, and the chore that starts its workflows. */
export async function openBackground(
  services: Services,
  strikes: Strikes,
): Promise<{ activities: Record<string, BackgroundRound>; chores: Chore[] }> {
  const sendMail = await openMemberMail(services);
  const deps = { ...services, strikes, sendMail: sendMail ?? lackMailServer };

  async function round(work: BackgroundWork, id: string): Promise<DueIn> {
    try {
      return (await work.round(deps, id)) ?? null;
    } catch (error) {
      services.chores.noteError(work.name, error);
      throw error;
    }
  }

  const activities: Record<string, BackgroundRound> = {};
  for (const work of [...WORK, ...MAIL])
    activities[work.workflow] = ({ id }) => attempt(deps, {}, () => round(work, id));
  return { activities, chores: [...WORK, ...(sendMail ? MAIL : [])].map((work) => runInBackground(services, work)) };
}

function lackMailServer(): never {
  throw new Refusal('unavailable', 'This worker has no SMTP_URL, so an email waits for one that has.');
}
