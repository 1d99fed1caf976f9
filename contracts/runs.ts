import { z } from 'zod';
import { AgentRoleName } from './agent.ts';
import { Id, PageQuery, Timestamp } from './common.ts';
import { ModelChoice } from './models.ts';
import { WAIT_KINDS } from './waits.ts';

const MAX_TASK_LENGTH = 200_000;
const MAX_SCHEMA_LENGTH = 20_000;

export const RunStatus = z.enum(['queued', 'running', 'completed', 'failed', 'stopped']);
export type RunStatus = z.infer<typeof RunStatus>;

const ClientTrigger = z.enum(['api', 'cli', 'console']);
export const RunTrigger = z.enum([...ClientTrigger.options, 'schedule', 'trigger', 'channel']);
export type RunTrigger = z.infer<typeof RunTrigger>;

export const WaitingOn = z
  .enum(['model', 'service', ...WAIT_KINDS])
  .describe('`service` is one of our own, such as the object store.');
export type WaitingOn = z.infer<typeof WaitingOn>;

export const RunPause = z
  .enum(['workspace', 'restore'])
  .describe('An operator has paused its workspace, or it was open in a restored backup and has to be resumed.');
export type RunPause = z.infer<typeof RunPause>;

export const Run = z
  .object({
    id: Id,
    conversationId: Id,
    conversationTitle: z.string(),
    memberId: Id,
    memberName: z.string(),
    trigger: RunTrigger,
    parentRunId: Id.nullable().describe('Set for a helper.'),
    role: z.string().nullable(),
    status: RunStatus,
    stopping: z.boolean(),
    waitingOn: WaitingOn.nullable(),
    paused: RunPause.nullable(),
    steps: z.number().describe('How many replies the model has given.'),
    error: z.string().nullable(),
    errorCode: z.string().nullable(),
    temporalUrl: z.string().nullable().describe('Its page in the Temporal UI, for operators.'),
    createdAt: Timestamp,
    endedAt: Timestamp.nullable(),
  })
  .meta({ id: 'Run' });
export type Run = z.infer<typeof Run>;

const Task = z
  .string('The task must be text.')
  .max(MAX_TASK_LENGTH, `The task is over ${MAX_TASK_LENGTH} characters. Attach long text as a file.`)
  .regex(/\S/, 'The task is empty. Say what the agent should do.');

const sending = {
  trigger: ClientTrigger.default('api'),
  idempotencyKey: z.string().min(1).max(200).optional().describe('A repeat with the same key starts nothing new.'),
};

export const StartRun = z.strictObject({
  task: Task,
  conversationId: Id.optional().describe('Continue this conversation instead of starting one.'),
  topicId: Id.optional().describe('Start the conversation in this topic.'),
  uploadIds: z.array(Id).max(100).default([]).describe('Files to put in /workspace/uploads/.'),
  role: AgentRoleName.optional().describe('For a new conversation: the role that leads it.'),
  ...ModelChoice.shape,
  delivery: z
    .enum(['steer', 'queue', 'reject'])
    .default('steer')
    .describe('If a run is active: reach its model at the next step, start a run after it, or be refused.'),
  resultSchema: z
    .record(z.string(), z.unknown())
    .refine(
      (schema) => JSON.stringify(schema).length <= MAX_SCHEMA_LENGTH,
      `It is over ${MAX_SCHEMA_LENGTH} characters.`,
    )
    .optional()
    .describe('A JSON Schema. The run then completes only with a `result` that fits it, and never joins another.'),
  maxSteps: z.number().int().min(1).max(1_000_000).optional().describe("Pause sooner than the workspace's limit."),
  ...sending,
});
export type StartRun = z.infer<typeof StartRun>;
export type StartRunInput = z.input<typeof StartRun>;

export const RetryMessage = z.strictObject({
  task: Task.optional().describe('The edited text. By default, the message as it was.'),
  undoFiles: z
    .boolean()
    .default(false)
    .describe('First undo what this conversation has changed in files since that message.'),
  ...sending,
});
export type RetryMessage = z.infer<typeof RetryMessage>;
export type RetryMessageInput = z.input<typeof RetryMessage>;

export const StartedRun = z.object({
  runId: Id.describe('The run that will answer: a new one, or the active one that the message joined.'),
  conversationId: Id,
  messageId: Id,
  after: z.number().describe('Follow the run after this `seq` to see everything from this message on.'),
});
export type StartedRun = z.infer<typeof StartedRun>;

export const Answer = z.strictObject({ callId: Id.describe('From `question.asked`.'), text: Task });
export type Answer = z.infer<typeof Answer>;

export const RunsQuery = PageQuery.extend({
  conversationId: Id.optional(),
  status: RunStatus.optional(),
  parentRunId: Id.optional().describe("List this run's helpers. Otherwise none are listed."),
});
export type RunsQuery = z.infer<typeof RunsQuery>;
