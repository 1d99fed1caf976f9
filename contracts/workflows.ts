// What Temporal stores. Names here are permanent and payloads only gain fields. No zod: workflows import this file.

import type { WaitKind } from './waits.ts';

export const TASK_QUEUE = 'perdure';
/** For the activities of background work, so that slow receivers take no slot from a run. */
export const BACKGROUND_QUEUE = 'perdure-background';
export const STOP_SIGNAL = 'stop';
export const APPROVAL_SIGNAL = 'approval';
/** Takes `{ callId }`: a question was answered, or a message came during a wait. */
export const WAKE_SIGNAL = 'wake';
/** A worker that dies inside a workflow task holds the run up for this long. */
export const WORKFLOW_TASK_TIMEOUT = '5s';

export const SEARCH_ATTRIBUTES = {
  workspace: 'PerdureWorkspace',
  member: 'PerdureMember',
  conversation: 'PerdureConversation',
  trigger: 'PerdureTrigger',
  waitingOn: 'PerdureWaitingOn',
} as const;

/** The failure of an activity whose run has ended or is being stopped. */
export const RUN_OVER = 'run_over';
/** That of one which has blocked or killed workers too often. */
export const WORKER_HARMED = 'worker_harmed';

export interface RunRef {
  runId: string;
  /** Rises with each resume and restore. The activities of an earlier execution are refused. */
  execution: number;
}

export interface StepRef extends RunRef {
  step: number;
}

export interface CallRef extends RunRef {
  callId: string;
}

/** It decides nothing by itself, unless the installation lets operators answer approvals. */
export interface ApprovalSignal {
  approvalId: string;
  decision: 'approve' | 'reject';
  reason?: string;
}

/** The signal that ended the wait before this activity, if one did. */
export interface Signalled {
  signal?: ApprovalSignal;
}

export interface HelperStart {
  runId: string;
  role: string;
  /** Set for one that began under an earlier workflow of its parent. */
  restart?: { workflowId: string; execution: number; step: number };
}

/** Why an activity has to be made again later. Meanwhile no process is held. */
export interface Wait {
  on: WaitKind;
  /** The approval or the call, as a signal names it. */
  id: string;
  /** Look again after this long at the latest. */
  seconds?: number;
  /** A helper to run first. Without one, a wait on `helpers` ends when another call of the reply does. */
  helper?: HelperStart;
}

export interface PlannedCall {
  callId: string;
  tool: string;
  /** It changes nothing, so it may run beside its like. */
  concurrent: boolean;
  usesSandbox: boolean;
}

export interface PlannedReply {
  kind: 'reply';
  calls: PlannedCall[];
  /** Set if fewer may be under way than could run together. A call that waits does not count. */
  atOnce?: number;
}

export type StepPlan =
  | PlannedReply
  | { kind: 'files-first' }
  | { kind: 'compact-first' }
  | { kind: 'wait'; wait: Wait };

/** Why a run ends early. A stop or a failure that Postgres has recorded takes precedence. */
export interface RunClosing extends RunRef {
  reason: 'cancelled' | 'failed' | 'terminated' | 'vanished';
}

/** An activity that needs a sandbox either did its work, or names the task queue of the host that can. */
export type Routed<Result> = { result: Result } | { sandboxQueue: string };

export interface ScheduleWaking {
  scheduleId: string;
  /** By Temporal's clock, in milliseconds. */
  time?: number;
}

/** Each has an activity of the same name, which does one round for a subject. */
export type BackgroundWorkflow =
  | 'deliverWebhooks'
  | 'emailAdmins'
  | 'emailApprovers'
  | 'emailPauseNotice'
  | 'importKnowledge'
  | 'purgeDeleted'
  | 'purgeWorkspace';

/** Says in how many seconds the next round is due, if one is. */
export type BackgroundRound = (subject: { id: string }) => Promise<number | null>;

export interface Activities {
  callModel(step: StepRef & Signalled): Promise<StepPlan>;
  compact(step: StepRef): Promise<void>;
  prepareFiles(run: RunRef): Promise<Routed<void>>;
  runTool(call: CallRef & Signalled): Promise<Routed<Wait | void>>;
  finishRun(step: StepRef): Promise<Routed<{ finished: boolean }>>;
  killCommands(closing: RunClosing): Promise<Routed<void>>;
  endRun(closing: RunClosing): Promise<void>;
  writeTitle(conversation: { conversationId: string }): Promise<void>;
  recordRun(run: { runId: string }): Promise<{ learn: boolean }>;
  learnFromRun(run: { runId: string }): Promise<void>;
  fireSchedule(waking: ScheduleWaking): Promise<void>;
  operateSandbox(operation: { operationId: string }): Promise<Routed<void>>;
}
