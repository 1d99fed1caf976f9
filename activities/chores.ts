import { applyRetention } from '../core/actions/retention.ts';
import { tidySandboxes } from '../core/actions/tidy-sandboxes.ts';
import type { Agent } from '../core/agent/agent.ts';
import { followMilestones } from '../core/automations/milestones.ts';
import { fireOverdue } from '../core/automations/overdue.ts';
import { pauseOwnerless } from '../core/automations/pausing.ts';
import { startWaiting } from '../core/automations/start-firings.ts';
import { sweepLogs } from '../core/automations/sweep-logs.ts';
import { syncSchedules } from '../core/automations/temporal-sync.ts';
import { sweepUploads } from '../core/conversations/uploads.ts';
import { sweepImports } from '../core/memory/imports/queue.ts';
import { embedPassages } from '../core/memory/search/embed-passages.ts';
import type { Chore } from '../core/platform/chores.ts';
import { sweepOutbox } from '../core/platform/outbox.ts';
import { closeAbandonedRuns } from '../core/runs/abandoned-runs.ts';
import { admitBacklog } from '../core/runs/backlog.ts';
import { restartLostFollowUps } from '../core/runs/follow-ups.ts';
import { restartLostJobs } from '../core/sandboxes/jobs.ts';
import { watchSkillsFolder } from '../core/skills/folders.ts';
import { sweepSignIns } from '../core/team/sweep.ts';
import { monitorTerminals } from '../core/terminals/monitor.ts';
import { resumeWithinBudget } from '../core/waits/budgets.ts';
import { withdrawStranded } from '../core/waits/stranded-approvals.ts';

/** What every worker does beside its activities. Each is safe to do in several workers at once. */
export function listChores(deps: Agent, signal: AbortSignal): Chore[] {
  const { db, config } = deps;
  return [
    sweepOutbox(deps),
    admitBacklog(deps),
    closeAbandonedRuns(deps),
    restartLostJobs(deps),
    ...restartLostFollowUps(deps),
    monitorTerminals(deps),
    { name: 'resume runs within budget', seconds: 2, wakeOn: ['approvals'], run: () => resumeWithinBudget(deps) },
    {
      name: 'withdraw stranded approvals',
      seconds: 2,
      wakeOn: ['approvals', 'members', 'organizationRoles'],
      run: () => withdrawStranded(deps),
    },
    { name: 'embed passages', seconds: 2, wakeOn: ['passages'], run: () => embedPassages(deps, signal) },

    { name: 'sync schedules', seconds: 0.25, wakeOn: ['scheduleSyncs'], run: () => syncSchedules(deps) },
    { name: 'fire overdue schedules', seconds: 2, wakeOn: ['automations', 'workspaces'], run: () => fireOverdue(deps) },
    {
      name: 'start waiting firings',
      seconds: 0.25,
      wakeOn: ['firings', 'automations', 'workspaces'],
      run: () => startWaiting(deps),
    },
    { name: 'follow milestones', seconds: 0.25, wakeOn: ['milestones'], run: () => followMilestones(deps) },
    { name: 'pause ownerless automations', seconds: 1, wakeOn: ['members'], run: () => pauseOwnerless(deps) },

    ...(config.PERDURE_SKILLS_FOLDER ? [watchSkillsFolder(deps, config.PERDURE_SKILLS_FOLDER)] : []),
    { name: 'tidy snapshots', seconds: 60, run: () => tidySandboxes(deps) },
    { name: 'sweep uploads', seconds: 300, run: () => sweepUploads(deps) },
    { name: 'sweep imports', seconds: 300, run: () => sweepImports(deps) },
    { name: 'apply retention', seconds: 600, run: () => applyRetention(db) },
    { name: 'sweep sign-ins', seconds: 3600, run: () => sweepSignIns(db) },
    { name: 'sweep automation logs', seconds: 3600, run: () => sweepLogs(db) },
  ];
}
