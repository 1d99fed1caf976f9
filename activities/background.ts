import type { BackgroundRound } from '../contracts/workflows.ts';
import { purgeDeleted } from '../core/actions/delete-conversation.ts';
import { purgeWorkspace } from '../core/actions/delete-workspace.ts';
import { emailApprovers } from '../core/approvals/emails.ts';
import { emailPauseNotice } from '../core/automations/emails.ts';
import { deliverWebhooks } from '../core/automations/send-webhooks.ts';
import { importKnowledge } from '../core/memory/imports/work.ts';
import { runInBackground, type BackgroundWork } from '../core/platform/background.ts';
import type { Chore, DueIn } from '../core/platform/chores.ts';
import { Refusal } from '../core/platform/errors.ts';
import type { Services } from '../core/platform/services.ts';
import type { SandboxHost } from '../core/sandboxes/host.ts';
import { openMemberMail } from '../core/team/addresses.ts';
import { emailAdmins } from '../core/usage/alerts.ts';
import { attempt } from './attempt.ts';
import type { Strikes } from './watchdog/strikes.ts';

const MAIL = [emailAdmins, emailApprovers, emailPauseNotice];

/** For each kind of background work, the activity that does a round, and the chore that starts its workflows. */
export async function openBackground(
  services: Services & { sandboxes: SandboxHost },
  strikes: Strikes,
): Promise<{ activities: Record<string, BackgroundRound>; chores: Chore[] }> {
  const always = [deliverWebhooks, importKnowledge(services.sandboxes.throwaway), purgeDeleted, purgeWorkspace];
  const sendMail = await openMemberMail(services);
  const deps = { ...services, strikes, sendMail: sendMail ?? lackMailServer };

  async function round(work: BackgroundWork, id: string, signal: AbortSignal): Promise<DueIn> {
    try {
      return (await work.round(deps, id, signal)) ?? null;
    } catch (error) {
      services.chores.noteError(work.name, error);
      throw error;
    }
  }

  const activities: Record<string, BackgroundRound> = {};
  for (const work of [...always, ...MAIL])
    activities[work.workflow] = ({ id }) => attempt(deps, {}, ({ signal }) => round(work, id, signal));
  return { activities, chores: [...always, ...(sendMail ? MAIL : [])].map((work) => runInBackground(services, work)) };
}

function lackMailServer(): never {
  throw new Refusal('unavailable', 'This worker has no SMTP_URL, so an email waits for one that has.');
}
