import { AgentSettings, ChangeAgentSettings, Typing } from '../agent.ts';
import { pageOf, withSeen } from '../common.ts';
import { FollowQuery } from '../events.ts';
import { route } from '../route.ts';
import { Answer, RetryMessage, Run, RunsQuery, StartedRun, StartRun } from '../runs.ts';
import { RunChanges, UndoPlan } from '../sandboxes.ts';

export const runs = {
  start: route('POST /runs', {
    id: 'startRun',
    summary: 'Send a task',
    body: StartRun,
    exact: 'resultSchema',
    status: 201,
    returns: StartedRun,
    repeatable: true,
  }),
  /** Sends one of your messages again, perhaps edited, in place of it and all that followed. */
  retry: route('POST /messages/:id/retry', {
    id: 'retryMessage',
    summary: 'Send your message again, perhaps edited, in its place',
    body: RetryMessage,
    status: 201,
    returns: StartedRun,
    repeatable: true,
  }),
  /** What a retry with `undoFiles` would undo, and what it would keep. */
  previewUndo: route('GET /messages/:id/undo', {
    id: 'previewUndo',
    summary: 'List the files that a retry of your message would undo, and those that it would keep',
    returns: UndoPlan,
  }),
  get: route('GET /runs/:id', {
    id: 'getRun',
    summary: 'Get a run',
    returns: Run,
  }),
  list: route('GET /runs', {
    id: 'listRuns',
    summary: 'List runs',
    query: RunsQuery,
    returns: pageOf(Run),
  }),
  stop: route('POST /runs/:id/stop', {
    id: 'stopRun',
    summary: 'Stop a run and its commands',
    returns: Run,
    repeatable: true,
  }),
  resume: route('POST /runs/:id/resume', {
    id: 'resumeRun',
    summary: 'Continue a failed or stopped run from its last step',
    returns: Run,
    repeatable: true,
  }),
  /** Answers the question of a `question.asked` event. */
  answer: route('POST /runs/:id/answers', {
    id: 'answerQuestion',
    summary: 'Answer a question of the agent',
    body: Answer,
    returns: Run,
  }),
  changes: route('GET /runs/:id/changes', {
    id: 'listRunChanges',
    summary: 'List the files that a run changed',
    returns: RunChanges,
  }),
  events: route('GET /runs/:id/events', {
    id: 'followRun',
    summary: 'Replay a run and follow it to its end',
    query: FollowQuery,
    returns: 'events',
  }),
};

export const agent = {
  settings: route('GET /agent-settings', {
    id: 'getAgentSettings',
    summary: "Get the agent's roles and the limits of a run",
    returns: AgentSettings,
  }),
  changeSettings: route('PATCH /agent-settings', {
    id: 'changeAgentSettings',
    summary: 'Replace the roles, the limits or both',
    body: withSeen(ChangeAgentSettings),
    returns: AgentSettings,
  }),
  compact: route('POST /conversations/:id/compact', {
    id: 'compactConversation',
    summary: "Have the model's next call start from a summary",
  }),
  typing: route('POST /typing', {
    id: 'announceTyping',
    summary: 'Say that a message is being written, so that an embedded model can read ahead',
    body: Typing,
    repeatable: false,
  }),
};
