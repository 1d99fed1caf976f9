import {
  condition,
  continueAsNew,
  defineSignal,
  proxyActivities,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import {
  BACKGROUND_QUEUE,
  WAKE_SIGNAL,
  type BackgroundRound,
  type BackgroundWorkflow,
} from '../contracts/workflows.ts';

export const deliverWebhooks = inRounds('deliverWebhooks', 'send what is due');
export const emailAdmins = inRounds('emailAdmins', 'send the alert');
export const emailApprovers = inRounds('emailApprovers', 'ask or remind');
export const emailPauseNotice = inRounds('emailPauseNotice', 'send the notice');
export const importKnowledge = inRounds('importKnowledge', 'read files');
export const purgeDeleted = inRounds('purgeDeleted', 'remove conversations and files');
export const purgeWorkspace = inRounds('purgeWorkspace', 'stop runs, then remove files and rows');

/** Does rounds until nothing is left. Between them it sleeps until the next is due, or it is told of new work. */
function inRounds(name: BackgroundWorkflow, summary: string): (subject: { id: string }) => Promise<void> {
  return async (subject) => {
    const round = proxyActivities<Record<BackgroundWorkflow, BackgroundRound>>({
      summary,
      taskQueue: BACKGROUND_QUEUE,
      heartbeatTimeout: '15s',
      retry: { initialInterval: '1s', maximumInterval: '1m' },
      // Signals pile up in the history meanwhile. The sweep then starts a new workflow, with a short one.
      scheduleToCloseTimeout: '6h',
    })[name];
    let woken = false;
    setHandler(defineSignal(WAKE_SIGNAL), () => void (woken = true));
    while (!workflowInfo().continueAsNewSuggested) {
      woken = false;
      const dueIn = await round(subject);
      if (dueIn === null && !woken) return;
      if (dueIn !== null && dueIn > 0) await condition(() => woken, Math.ceil(dueIn * 1000));
    }
    await continueAsNew(subject);
  };
}
