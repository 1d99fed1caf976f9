import type { Activities, RunRef } from '../contracts/workflows.ts';
import type { Agent, Attempt } from '../core/agent/agent.ts';
import { finishRun, killCommands, recordClosing } from '../core/agent/finish-run.ts';
import { callModel } from '../core/agent/model-step/call-model.ts';
import { compact } from '../core/agent/model-step/compaction.ts';
import { prepareFiles } from '../core/agent/model-step/prepare-files.ts';
import { learnFromRun, recordRun } from '../core/agent/reflection.ts';
import { writeTitle } from '../core/agent/titles.ts';
import { runTool } from '../core/agent/tool-step/run-tool.ts';
import { fireSchedule } from '../core/automations/fire-schedule.ts';
import { testInSandbox } from '../core/connectors/test.ts';
import { failJob, performJob } from '../core/sandboxes/jobs.ts';
import { attempt, attemptForRun, routed } from './attempt.ts';
import type { Slots } from './slots.ts';
import type { Strikes } from './watchdog/strikes.ts';

/** Each is safe to repeat: it finds what an earlier attempt stored, and refuses a run that has ended. */
export function createActivities(agent: Agent, { strikes, slots }: { strikes: Strikes; slots: Slots }): Activities {
  const deps = { ...agent, strikes };
  /** For what can take long. What ends a run never waits its turn. */
  const inTurn = <T>(run: RunRef, work: (current: Attempt) => Promise<T>): Promise<T> =>
    attemptForRun(deps, run, (current) => slots.hold(run.runId, current.number, () => work(current)));
  return {
    callModel: (step) => inTurn(step, (current) => callModel(agent, step, current)),
    compact: (step) => inTurn(step, (current) => compact(agent, step, current)),
    prepareFiles: (run) => inTurn(run, () => routed(prepareFiles(agent, run))),
    runTool: (call) => inTurn(call, (current) => routed(runTool(agent, call, current))),
    finishRun: (step) => attemptForRun(deps, step, () => routed(finishRun(agent, step))),
    killCommands: (run) => attemptForRun(deps, run, (current) => routed(killCommands(agent, run, current))),
    endRun: (closing) => attemptForRun(deps, closing, () => recordClosing(agent, closing)),
    writeTitle: ({ conversationId }) => attempt(deps, {}, (current) => writeTitle(agent, conversationId, current)),
    recordRun: ({ runId }) => attempt(deps, {}, () => recordRun(agent, runId)),
    learnFromRun: ({ runId }) => attempt(deps, {}, (current) => learnFromRun(agent, runId, current)),
    fireSchedule: (waking) => attempt(deps, {}, () => fireSchedule(agent, waking)),
    operateSandbox: ({ operationId }) =>
      attempt(deps, { recordFailure: ({ error }) => failJob(agent.db, operationId, error) }, () =>
        routed(performJob({ ...agent, testConnector: (...test) => testInSandbox(agent, ...test) }, operationId)),
      ),
  };
}
