import type { Approval } from '../../contracts/approvals.ts';
import type { Artifact } from '../../contracts/artifacts.ts';
import type { EndEvent, LoggedEvent } from '../../contracts/events.ts';
import type { PlanStep } from '../../contracts/plans.ts';
import type { RunPause } from '../../contracts/runs.ts';
import { truncate } from '../platform/text.ts';

export interface Question {
  callId: string;
  question: string;
  choices: string[];
}

export type Waiting =
  | { on: 'turn' | 'model' }
  | { on: 'timer'; until: string }
  | { on: 'connection'; connector: string };

/** What a run's log comes to so far. It is stored, so that no event is read twice. */
export interface Progress {
  startedAt?: string;
  waiting?: Waiting;
  paused?: RunPause;
  /** What the agent last said beside a call. */
  remark?: string;
  /** An answer that stands unless the run ends on it. */
  answer?: { messageId: string; text: string };
  plan: Pick<PlanStep, 'title' | 'status'>[];
  steps: { callId: string; title: string; state: 'running' | 'done' | 'failed' }[];
  stepCount: number;
  questions: Question[];
  approvalIds: string[];
  /** Other messages have come after the one that shows this. */
  buried?: boolean;
}

/** What needs a message of its own. */
export type Announcement =
  | { kind: 'approval'; approval: Approval }
  | { kind: 'question'; question: Question; answer?: string | null }
  | { kind: 'file'; artifact: Artifact }
  | { kind: 'answer'; messageId: string; text: string };

export interface Reading {
  progress: Progress;
  /** By key, so that a card is shown only as it last stood. */
  news: Map<string, Announcement>;
  ending?: EndEvent;
}

const STEPS_SHOWN = 5;

export function readLog(before: Progress | null, events: LoggedEvent[]): Reading {
  const progress = structuredClone(before) ?? { plan: [], steps: [], stepCount: 0, questions: [], approvalIds: [] };
  const reading: Reading = { progress, news: new Map() };
  for (const event of events) if (!reading.ending) read(reading, event);
  return reading;
}

function read(reading: Reading, event: LoggedEvent): void {
  const { progress, news } = reading;
  const isFirst = !progress.startedAt;
  progress.startedAt ??= event.at;
  switch (event.type) {
    case 'message.accepted':
      if (isFirst) progress.waiting = { on: 'turn' };
      else progress.buried = true;
      return;
    case 'run.started':
      progress.waiting = undefined;
      return;
    case 'run.paused':
      progress.paused = event.reason;
      return;
    case 'run.resumed':
      progress.paused = undefined;
      return;
    case 'run.retrying':
      progress.waiting = { on: 'model' };
      return;
    case 'sleep.started':
      progress.waiting = { on: 'timer', until: event.until };
      return;
    case 'connection.requested':
      progress.waiting = { on: 'connection', connector: event.connector };
      return;
    case 'message.created':
      return readMessage(reading, event);
    case 'tool.started':
      if (progress.steps.some(({ callId }) => callId === event.callId)) return;
      progress.steps.push({ callId: event.callId, title: truncate(event.title, 100), state: 'running' });
      progress.steps = progress.steps.slice(-STEPS_SHOWN);
      progress.stepCount++;
      return;
    case 'tool.completed':
      return readResult(reading, event);
    case 'approval.requested':
    case 'approval.updated':
    case 'approval.resolved':
      progress.approvalIds = progress.approvalIds.filter((id) => id !== event.approvalId);
      if (event.approval.status === 'pending') progress.approvalIds.push(event.approvalId);
      progress.buried = true;
      news.set(event.approvalId, { kind: 'approval', approval: event.approval });
      return;
    case 'question.asked': {
      const question = { callId: event.callId, question: event.question, choices: event.choices };
      progress.questions.push(question);
      progress.buried = true;
      news.set(event.callId, { kind: 'question', question });
      return;
    }
    case 'run.completed':
    case 'run.failed':
    case 'run.stopped':
      reading.ending = event;
      return;
    default:
  }
}

function readMessage(
  { progress, news }: Reading,
  { message }: Extract<LoggedEvent, { type: 'message.created' }>,
): void {
  progress.waiting = undefined;
  if (message.role === 'assistant') {
    const final = message.calls.length === 0;
    progress.answer = final && message.text ? { messageId: message.id, text: message.text } : undefined;
    if (message.text) progress.remark = final ? undefined : truncate(message.text, 500);
  } else if (message.role === 'user' && progress.answer) {
    // A further message keeps the run going, and the one before has had its answer all the same.
    news.set(progress.answer.messageId, { kind: 'answer', ...progress.answer });
    progress.answer = undefined;
  }
}

function readResult({ progress, news }: Reading, event: Extract<LoggedEvent, { type: 'tool.completed' }>): void {
  const { callId, failed, text, view } = event.message;
  progress.waiting = undefined;
  for (const step of progress.steps) if (step.callId === callId) step.state = failed ? 'failed' : 'done';
  const question = progress.questions.find((open) => open.callId === callId);
  if (question) {
    progress.questions = progress.questions.filter((open) => open !== question);
    news.set(callId, { kind: 'question', question, answer: failed || !question.choices.includes(text) ? null : text });
  }
  if (view?.kind === 'plan') progress.plan = view.steps.map(({ title, status }) => ({ title, status }));
  if (view?.kind === 'artifacts')
    for (const artifact of view.artifacts) news.set(artifact.id, { kind: 'file', artifact });
}
