import { z } from 'zod';
import { Automation, AutomationTask } from './automations.ts';
import { Timestamp } from './common.ts';
import { Duration } from './durations.ts';

/** Exactly one of `cron`, `every` and `at` is set. */
export const Timing = z.strictObject({
  cron: z.string().trim().max(200).optional().describe('Minute, hour, day of the month, month, day of the week.'),
  every: Duration.optional(),
  at: z.string().trim().max(40).optional().describe('Once: 2030-01-31T09:00, with or without an offset.'),
  timezone: z.string().trim().max(100).default('UTC').describe('An IANA name, such as Europe/Berlin.'),
});
export type Timing = z.infer<typeof Timing>;
export type TimingInput = z.input<typeof Timing>;

export const CatchUp = z
  .enum(['latest', 'all', 'none'])
  .describe('Of the times that passed during an outage: run the latest, the latest 50 in turn, or none.');
export type CatchUp = z.infer<typeof CatchUp>;

export const Overlap = z
  .enum(['skip', 'queue', 'allow', 'replace'])
  .describe('If the run before has not ended: skip this time, wait for it, run beside it, or stop it.');
export type Overlap = z.infer<typeof Overlap>;

export const ScheduleDefinition = z.strictObject({
  ...AutomationTask.shape,
  ...Timing.shape,
  catchUp: CatchUp.default('latest'),
  overlap: Overlap.default('skip'),
});
export type ScheduleDefinition = z.infer<typeof ScheduleDefinition>;
export type ScheduleInput = z.input<typeof ScheduleDefinition>;

export const Schedule = Automation.extend({
  definition: ScheduleDefinition,
  nextAt: Timestamp.nullable(),
  temporalUrl: z.string().nullable().describe('Its page in the Temporal UI, for operators.'),
}).meta({ id: 'Schedule' });
export type Schedule = z.infer<typeof Schedule>;

export const PreviewTiming = Timing.extend({ count: z.number().int().min(1).max(100).default(5) });
export type PreviewTiming = z.infer<typeof PreviewTiming>;

export const TimingPreview = z.object({ times: z.array(Timestamp) });
export type TimingPreview = z.infer<typeof TimingPreview>;
