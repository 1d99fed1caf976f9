import type { Activities } from '../contracts/workflows.ts';
import type { Agent } from '../core/agent/agent.ts';
import { callModel } from '../core/agent/call-model.ts';
import { compact } from '../core/agent/compaction.ts';
import { finishRun, killCommands, recordClosing } from '../core/agent/finish-run.ts';
import { prepareFiles } from '../core/agent/prepare-files.ts';
import { learnFromRun, recordRun } from '../core/agent/reflection.ts';
import { runTool } from '../core/agent/run-tool.ts';
import { writeTitle } from '../core/agent/titles.ts';
import { fireSchedule } from '../core/automations/fire-schedule.ts';
import { testInSandbox } from '../core/connectors/test.ts';
import { failOperation, performOperation } from '../core/sandboxes/operations.ts';
import { attempt, attemptForRun, routed } from './attempt.ts';

/** Each is safe to repeat: it finds what an earlier attempt stored, and refuses a run that has ended. */
export function createActivities(agent: Agent): Activities {
  return {
    callModel: (step) => attemptForRun(agent, step, (current) => callModel(agent, step, current)),
    compact: (step) => attemptForRun(agent, step, (current) => compact(agent, step, current)),
    prepareFiles: (run) => attemptForRun(agent, run, () => routed(prepareFiles(agent, run))),
    runTool: (call) => attemptForRun(agent, call, (current) => routed(runTool(agent, call, current))),
    finishRun: (step) => attemptForRun(agent, step, () => routed(finishRun(agent, step))),
    killCommands: (run) => attemptForRun(agent, run, (current) => routed(killCommands(agent, run, current))),
    endRun: (closing) => attemptForRun(agent, closing, () => recordClosing(agent, closing)),
    writeTitle: ({ conversationId }) =>
      attempt(agent, { recordFailure: async () => {} }, (current) => writeTitle(agent, conversationId, current)),
    recordRun: ({ runId }) => attempt(agent, { recordFailure: async () => {} }, () => recordRun(agent, runId)),
    learnFromRun: ({ runId }) =>
      attempt(agent, { recordFailure: async () => {} }, (current) => learnFromRun(agent, runId, current)),
    fireSchedule: (waking) => attempt(agent, { recordFailure: async () => {} }, () => fireSchedule(agent, waking)),
    operateSandbox: ({ operationId }) =>
      attempt(agent, { recordFailure: ({ error }) => failOperation(agent.db, operationId, error) }, () =>
        routed(performOperation({ ...agent, testConnector: (...test) => testInSandbox(agent, ...test) }, operationId)),
      ),
  };
}
