import { z } from 'zod';
import { Approval } from './approvals.ts';
import { Id, Timestamp } from './common.ts';
import { AccountScope } from './connectors.ts';
import { AssistantMessage, Attachment, NoteMessage, ToolMessage, UserMessage } from './messages.ts';
import { RunPause } from './runs.ts';
import { BudgetState } from './usage.ts';

const origin = { runId: Id, conversationId: Id };
const place = { seq: z.number().describe("Its place in the conversation's log."), at: Timestamp };
const failure = { error: z.string().describe('The cause and the way out.'), code: z.string() };
const approval = { approvalId: Id, approval: Approval };

function logged<Type extends string, Fields extends z.ZodRawShape>(type: Type, fields: Fields) {
  return z.object({ type: z.literal(type), ...origin, ...place, ...fields });
}

export const LoggedEvent = z
  .discriminatedUnion('type', [
    logged('run.started', { memberId: Id }),
    logged('run.paused', { reason: RunPause }),
    logged('run.resumed', {
      memberId: Id,
      callIds: z.array(Id).optional().describe('Calls that are open again. The next result of each replaces its last.'),
    }),
    logged('run.retrying', {
      ...failure,
      delayMs: z.number(),
      fallback: z.string().optional().describe('The model that is asked next, if it is another.'),
    }).describe('A model call failed and will be made again. The text that it streamed is withdrawn.'),
    logged('run.completed', {
      text: z.string(),
      messageId: Id,
      result: z.unknown().optional().describe('If the run was given a `resultSchema`.'),
    }),
    logged('run.failed', failure),
    logged('run.stopped', {}),
    logged('message.accepted', {
      messageId: Id,
      memberId: Id,
      text: z.string(),
      attachments: z.array(Attachment),
    }).describe('A message arrived during a run. `message.created` follows when it is its turn.'),
    logged('message.created', { message: z.discriminatedUnion('role', [UserMessage, AssistantMessage, NoteMessage]) }),
    logged('tool.started', { callId: Id, name: z.string(), title: z.string() }),
    logged('tool.completed', { callId: Id, message: ToolMessage }),
    logged('conversation.titled', { title: z.string() }).describe("Only in a conversation's stream, never in a run's."),
    logged('budget.warning', { budget: BudgetState }).describe('It is 80% used.'),
    logged('approval.requested', approval),
    logged('approval.updated', approval).describe('Someone agreed or edited the call, and more must agree.'),
    logged('approval.resolved', approval),
    logged('question.asked', { callId: Id, question: z.string(), choices: z.array(z.string()) }).describe(
      "It is open until the call's `tool.completed`.",
    ),
    logged('connection.requested', {
      callId: Id,
      connector: z.string(),
      scope: AccountScope,
      memberId: Id,
      reason: z.string(),
    }).describe('A call waits until that account is connected, or a message comes.'),
    logged('sleep.started', { callId: Id, until: Timestamp }),
    logged('helper.started', { callId: Id, helperRunId: Id, role: z.string() }).describe(
      'A helper began. It is a run with events of its own.',
    ),
    logged('conversation.rewound', { fromSeq: z.number() }).describe(
      'A retry or an edit: the model no longer sees the messages from `fromSeq` up to here.',
    ),
  ])
  .meta({ id: 'LoggedEvent' });
export type LoggedEvent = z.infer<typeof LoggedEvent>;

export const DeltaChannel = z.enum(['text', 'reasoning', 'output', 'progress']);
export type DeltaChannel = z.infer<typeof DeltaChannel>;

export const DeltaEvent = z
  .object({
    type: z.literal('message.delta'),
    ...origin,
    messageId: Id.describe('The message that will replace these pieces.'),
    callId: Id.optional().describe("Set if that message is a tool's result."),
    attempt: z.number().describe('A higher attempt withdraws the pieces of lower ones.'),
    channel: DeltaChannel,
    offset: z.number().describe('Where the piece starts in its attempt and channel, in UTF-16 units.'),
    text: z.string(),
  })
  .meta({ id: 'DeltaEvent', description: 'A piece of a message in the making. It has no place in the log.' });
export type DeltaEvent = z.infer<typeof DeltaEvent>;

export const RunEvent = z.union([LoggedEvent, DeltaEvent]).meta({ id: 'RunEvent' });
export type RunEvent = z.infer<typeof RunEvent>;

export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;
export type EndEvent = EventOf<'run.completed' | 'run.failed' | 'run.stopped'>;

const Seq = z.coerce
  .number()
  .int()
  .min(0)
  .max(2 ** 31 - 1);

export const FollowQuery = z.object({ after: Seq.optional().describe('Start after this `seq`.') });
export const FollowHeaders = z.object({ 'last-event-id': Seq.optional().describe('Takes precedence over `after`.') });

export const HistoryQuery = z.object({
  before: Seq.optional().describe('End before this `seq`. By default, at the newest event.'),
  limit: z.coerce.number().int().min(1).max(1000).default(200),
});
export type HistoryQuery = z.infer<typeof HistoryQuery>;

export const History = z.object({
  events: z.array(LoggedEvent).describe('Oldest first.'),
  hasEarlier: z.boolean(),
});
export type History = z.infer<typeof History>;
