// LangGraph's API, as far as Perdure speaks it. Its field names are LangGraph's.
import { z } from 'zod';
import { Id, Timestamp } from './common.ts';

export const ASSISTANT_ID = 'agent';

const Fields = z.record(z.string(), z.unknown());
const Metadata = Fields.refine((value) => JSON.stringify(value).length <= 64_000, 'It is over 64,000 characters.');

/** Clients send such fields empty. With a value, they are refused by name. */
function unsupported(instead = ''): z.ZodOptional<z.ZodUnknown> {
  const isEmpty = (value: unknown): boolean => !value || (typeof value === 'object' && Object.keys(value).length === 0);
  return z.unknown().refine(isEmpty, `Perdure does not support this. ${instead}`.trim()).optional();
}

export const LangGraphError = z.object({ detail: z.string() }).meta({ id: 'LangGraphError' });

export const StreamMode = z.enum(['values', 'messages-tuple', 'updates', 'custom'], {
  error: ({ input }) =>
    `Perdure does not support the mode ${String(input)}. It has values, messages-tuple, updates and custom.`,
});
export type StreamMode = z.infer<typeof StreamMode>;
const StreamModes = z.preprocess((given) => (typeof given === 'string' ? [given] : given), z.array(StreamMode).max(8));

export const MultitaskStrategy = z.enum(['reject', 'interrupt', 'rollback', 'enqueue']);
export type MultitaskStrategy = z.infer<typeof MultitaskStrategy>;

const Human = z.enum(['human', 'user'], {
  error: ({ input }) => `Only people's messages can be sent, not ${String(input)}.`,
});
const TextPart = z.object({
  type: z.literal('text', 'Only text can be sent. Upload files through /api/v1.'),
  text: z.string(),
});
const InputMessage = z.preprocess(
  (given) => {
    if (typeof given === 'string') return { role: 'user', content: given };
    return Array.isArray(given) ? { role: given[0] as unknown, content: given[1] as unknown } : given;
  },
  z.object({
    role: Human.optional(),
    type: Human.optional(),
    content: z.preprocess(
      (given) => (typeof given === 'string' ? [{ type: 'text', text: given }] : given),
      z.array(TextPart),
    ),
  }),
);

const Checkpoint = z.object({ checkpoint_id: z.string().nullish() });
const SETTINGS = "The model and the tools are the workspace's settings.";

export const CreateRun = z.strictObject({
  assistant_id: z.string(),
  input: z
    .strictObject({
      messages: z.preprocess((given) => (Array.isArray(given) ? given : [given]), z.array(InputMessage).min(1)),
    })
    .nullish(),
  command: z.strictObject({ resume: z.unknown(), update: unsupported(), goto: unsupported() }).nullish(),
  metadata: Metadata.nullish(),
  config: z
    .strictObject({
      tags: z.array(z.string().max(200)).max(100).optional(),
      recursion_limit: z.number().int().min(1).max(2_000_000).optional(),
      configurable: z.object({ thread_id: z.string().nullish() }).catchall(unsupported(SETTINGS)).optional(),
    })
    .nullish(),
  stream_mode: StreamModes.nullish(),
  stream_resumable: z.boolean().nullish().describe('Every stream is.'),
  multitask_strategy: MultitaskStrategy.nullish(),
  on_disconnect: z.enum(['cancel', 'continue']).nullish(),
  on_completion: z.literal('keep', 'Perdure does not support this. Delete the thread afterwards.').nullish(),
  if_not_exists: z.enum(['create', 'reject']).nullish(),
  checkpoint: Checkpoint.nullish().describe('Only the newest.'),
  checkpoint_id: z.string().nullish(),
  checkpoint_during: z.boolean().nullish().describe('Every step is stored.'),
  durability: z.enum(['sync', 'async', 'exit']).nullish().describe('It is always `sync`.'),
  context: unsupported(SETTINGS),
  stream_subgraphs: unsupported('Follow a helper through /api/v1/runs.'),
  interrupt_before: unsupported("Set a confirm rule in the workspace's policy."),
  interrupt_after: unsupported(),
  webhook: unsupported(),
  after_seconds: unsupported(),
  feedback_keys: unsupported(),
  strict_resume: unsupported(),
  langsmith_tracer: unsupported(),
});
export type CreateRun = z.infer<typeof CreateRun>;

const ThreadId = z
  .string()
  .regex(/^[\w.:-]{1,100}$/, 'It must be up to 100 letters, digits, dots, colons, hyphens or underscores.');
export const ThreadParams = z.object({ thread_id: ThreadId });
export const RunParams = ThreadParams.extend({ run_id: Id });
export const ThreadStatus = z.enum(['idle', 'busy', 'interrupted', 'error']);
export const ThreadRunStatus = z.enum(['pending', 'running', 'error', 'success', 'timeout', 'interrupted']);

export const CreateThread = z.strictObject({
  thread_id: ThreadId.nullish(),
  metadata: Metadata.nullish(),
  if_exists: z.enum(['raise', 'do_nothing']).nullish(),
  supersteps: unsupported(),
  ttl: unsupported(),
});
export type CreateThread = z.infer<typeof CreateThread>;

export const UpdateThread = z.strictObject({ metadata: Metadata.default({}), ttl: unsupported() });

const paging = {
  limit: z.coerce.number().int().min(1).max(1000).default(10),
  offset: z.coerce.number().int().min(0).max(1_000_000).default(0),
};

export const Interrupt = z.object({ id: Id, value: Fields });
export type Interrupt = z.infer<typeof Interrupt>;
const Values = z.object({ messages: z.array(Fields) });
export type Values = z.infer<typeof Values>;

export const Thread = z.object({
  thread_id: z.string(),
  created_at: Timestamp,
  updated_at: Timestamp,
  state_updated_at: Timestamp,
  metadata: Fields,
  status: ThreadStatus,
  values: Values,
  interrupts: z.record(z.string(), z.array(Interrupt)),
});
export type Thread = z.infer<typeof Thread>;

export const SearchThreads = z.strictObject({
  ...paging,
  metadata: Metadata.nullish(),
  ids: z.array(ThreadId).max(1000).nullish(),
  status: ThreadStatus.nullish(),
  sort_by: z.enum(['thread_id', 'status', 'created_at', 'updated_at', 'state_updated_at']).nullish(),
  sort_order: z.enum(['asc', 'desc']).nullish(),
  select: z.array(Thread.keyof()).nullish(),
  values: unsupported(),
  extract: unsupported(),
});
export type SearchThreads = z.infer<typeof SearchThreads>;

const StoredCheckpoint = z.object({ thread_id: z.string(), checkpoint_ns: z.string(), checkpoint_id: z.string() });

export const ThreadState = z.object({
  values: Values,
  next: z.array(z.string()),
  tasks: z.array(z.object({ id: Id, name: z.string(), error: z.null(), interrupts: z.array(Interrupt) })),
  interrupts: z.array(Interrupt),
  checkpoint: StoredCheckpoint,
  parent_checkpoint: StoredCheckpoint.nullable(),
  metadata: Fields,
  created_at: Timestamp.nullable(),
});
export type ThreadState = z.infer<typeof ThreadState>;

const Flag = z.stringbool().default(false);
const Off = z.enum(['0', 'false'], 'Perdure does not support this.').optional();
export const StateQuery = z.object({ subgraphs: Off, select: unsupported() });
export const StateAt = z.strictObject({ checkpoint: Checkpoint, subgraphs: unsupported(), select: unsupported() });

export const ThreadHistory = z.strictObject({
  limit: paging.limit,
  before: z.union([z.string(), Checkpoint.extend({ configurable: Checkpoint.optional() })]).nullish(),
  metadata: unsupported(),
  checkpoint: unsupported(),
  select: unsupported(),
});
export type ThreadHistory = z.infer<typeof ThreadHistory>;

export const ThreadRun = z.object({
  run_id: Id,
  thread_id: z.string(),
  assistant_id: z.string(),
  created_at: Timestamp,
  updated_at: Timestamp,
  status: ThreadRunStatus,
  metadata: Fields,
  multitask_strategy: MultitaskStrategy,
});
export type ThreadRun = z.infer<typeof ThreadRun>;

export const ListRuns = z.object({ ...paging, status: ThreadRunStatus.optional(), select: unsupported() });
export type ListRuns = z.infer<typeof ListRuns>;

export const JoinRun = z.object({
  cancel_on_disconnect: Flag,
  // Some clients send the list as JSON in one parameter.
  stream_mode: z
    .preprocess((given) => (typeof given === 'string' ? given.match(/[\w-]+/g) : given), StreamModes)
    .optional(),
  namespace: unsupported(),
  checkpoint_id: unsupported(),
});
export const CancelRun = z.object({
  wait: Flag,
  action: z
    .literal('interrupt', 'Perdure does not support this. Start the next run with the strategy rollback.')
    .optional(),
});

export const Assistant = z.object({
  assistant_id: z.string(),
  graph_id: z.string(),
  name: z.string(),
  version: z.number(),
  config: Fields,
  context: Fields,
  metadata: Fields,
  created_at: Timestamp,
  updated_at: Timestamp,
});
export type Assistant = z.infer<typeof Assistant>;

export const SearchAssistants = z.strictObject({
  ...paging,
  graph_id: z.string().nullish(),
  name: z.string().nullish(),
  metadata: Metadata.nullish(),
  sort_by: z.string().nullish(),
  sort_order: z.string().nullish(),
  select: unsupported(),
});
