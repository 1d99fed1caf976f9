import { z } from 'zod';
import { Id, Timestamp } from './common.ts';
import { RunTrigger } from './runs.ts';

export const ServiceCheck = z.object({
  name: z.enum(['postgres', 'temporal', 'objects']),
  problem: z.string().nullable().describe('Null if it answers.'),
});
export type ServiceCheck = z.infer<typeof ServiceCheck>;

export const ProcessKind = z.enum(['api', 'worker']);
export type ProcessKind = z.infer<typeof ProcessKind>;

export const ChoreState = z.object({
  name: z.string(),
  seconds: z.number().describe('Its rest after each round.'),
  wakeOn: z.array(z.string()).describe('The tables whose changes wake it. With none, it runs by the clock.'),
  lastRunAt: Timestamp.nullable().describe('When its last round ended.'),
  failing: z.boolean().describe('Whether that round failed.'),
  lastError: z.object({ at: Timestamp, message: z.string() }).nullable(),
});
export type ChoreState = z.infer<typeof ChoreState>;

export const ProcessState = z.object({
  id: Id,
  kind: ProcessKind,
  hostname: z.string(),
  version: z.string(),
  alive: z.boolean().describe('One that ended without saying so is listed for an hour.'),
  startedAt: Timestamp,
  seenAt: Timestamp,
  memoryBytes: z.number(),
  diskBytes: z.number().describe('The size of the disk that holds its home.'),
  diskFreeBytes: z.number(),
  chores: z.array(ChoreState).describe('Since it started.'),
});
export type ProcessState = z.infer<typeof ProcessState>;

const Backlog = z.object({ count: z.number(), oldestSeconds: z.number() });
export type Backlog = z.infer<typeof Backlog>;

export const Backlogs = z.object({
  runs: Backlog.describe('Runs that wait for their turn.'),
  outbox: Backlog.describe('Starts and signals that Temporal has yet to be told of.'),
  tasks: Backlog.nullable().describe('Steps that no worker has taken. Null if Temporal does not answer.'),
  snapshots: Backlog.describe('Changes to files that are in no snapshot yet.'),
});
export type Backlogs = z.infer<typeof Backlogs>;

export const StuckCause = z.enum([
  'restore',
  'no_worker',
  'not_started',
  'host_lost',
  'stopping',
  'service',
  'model',
  'person',
  'silent',
]);
export type StuckCause = z.infer<typeof StuckCause>;

export const StuckRun = z.object({
  id: Id,
  workspaceId: Id,
  workspaceName: z.string(),
  memberName: z.string(),
  trigger: RunTrigger,
  cause: StuckCause,
  since: Timestamp.describe('Its last event.'),
  temporalUrl: z.string().nullable(),
});
export type StuckRun = z.infer<typeof StuckRun>;

export const WorkspaceLoad = z.object({
  id: Id,
  name: z.string(),
  organizationName: z.string(),
  paused: z.boolean(),
  running: z.number(),
  queued: z.number(),
  snapshotBytes: z.number(),
});
export type WorkspaceLoad = z.infer<typeof WorkspaceLoad>;

export const UnsavedSandbox = z
  .object({
    id: Id,
    workspaceName: z.string(),
    ownerName: z.string().nullable().describe("Null for a topic's sandbox."),
    since: Timestamp,
    cause: z.enum(['refused', 'delayed']).describe('Its snapshot was refused, as over the quota, or is overdue.'),
  })
  .meta({ id: 'UnsavedSandbox', description: 'A sandbox with work that exists only on its host.' });
export type UnsavedSandbox = z.infer<typeof UnsavedSandbox>;

export const Overview = z
  .object({
    services: z.array(ServiceCheck),
    processes: z.array(ProcessState),
    backlogs: Backlogs,
    stuckRuns: z.array(StuckRun).describe('The oldest 200.'),
    stuckCounts: z.partialRecord(StuckCause, z.number()),
    unsavedSandboxes: z.array(UnsavedSandbox).describe('The oldest 200.'),
    workspaces: z.array(WorkspaceLoad),
    databaseBytes: z.number(),
    temporalUiUrl: z.string().nullable(),
  })
  .meta({ id: 'Overview' });
export type Overview = z.infer<typeof Overview>;

export const RunSelection = z
  .strictObject({
    runIds: z.array(Id).min(1).max(1000).optional(),
    workspaceId: Id.optional(),
    cause: StuckCause.optional(),
  })
  .refine((selection) => Object.keys(selection).length > 0, 'Name runIds, a workspaceId or a cause.')
  .describe('The open runs that match all that is given.');
export type RunSelection = z.infer<typeof RunSelection>;

export const AffectedRuns = z.object({ runIds: z.array(Id) });
export type AffectedRuns = z.infer<typeof AffectedRuns>;

export const SetPause = z.strictObject({ paused: z.boolean() });
