import { z } from 'zod';
import { Automation, AutomationTask, Firing, FiringStatus, SigningSecret } from './automations.ts';
import { Id } from './common.ts';

export const MAX_EVENT_BYTES = 1024 * 1024;
export const EVENT_PATH = /^(event|id|body(\.[^\s.{}]+)*)$/;

export const Signature = z
  .enum(['standard', 'github', 'token'])
  .describe('Standard Webhooks, GitHub, or the secret itself as a bearer token.');
export type Signature = z.infer<typeof Signature>;

const Pattern = z.union([z.string().max(500), z.number(), z.boolean()]);

export const Conditions = z
  .record(z.string().max(200), z.union([Pattern, z.array(Pattern).min(1).max(100)]))
  .superRefine((conditions, context) => {
    for (const path of Object.keys(conditions).filter((key) => !EVENT_PATH.test(key))) {
      context.addIssue({ code: 'custom', path: [path], message: 'A path is event, id, or one such as body.action.' });
    }
  });
export type Conditions = z.infer<typeof Conditions>;

export const TriggerDefinition = z.strictObject({
  ...AutomationTask.shape,
  prompt: AutomationTask.shape.prompt.describe(
    'With `{{body.issue.title}}` and the like. With none, the body follows.',
  ),
  signature: Signature.default('standard'),
  when: Conditions.default({}).describe('Each path must match one of its patterns, where `*` is any text.'),
  unless: Conditions.default({}).describe('No path may match one of its patterns.'),
  overlap: z.enum(['allow', 'queue']).default('allow').describe('Runs work side by side, or in turn.'),
});
export type TriggerDefinition = z.infer<typeof TriggerDefinition>;

export const SetTrigger = TriggerDefinition.extend({
  secret: SigningSecret.optional().describe('By default, a new trigger gets a new one and any other keeps its own.'),
});
export type SetTrigger = z.infer<typeof SetTrigger>;
export type TriggerInput = z.input<typeof SetTrigger>;

export const Trigger = Automation.extend({
  definition: TriggerDefinition,
  url: z.string().describe('Where senders post events.'),
}).meta({ id: 'Trigger' });
export type Trigger = z.infer<typeof Trigger>;

export const CreatedTrigger = Trigger.extend({ secret: z.string().describe('It is not shown again.') });
export type CreatedTrigger = z.infer<typeof CreatedTrigger>;

export const EventParams = z.object({ id: Id.describe("The trigger's id or name."), firingId: Id });

export const TriggerEvent = Firing.extend({ body: z.string() });
export type TriggerEvent = z.infer<typeof TriggerEvent>;

export const EventReceipt = z.object({
  id: Id.describe('Its entry in the log.'),
  status: FiringStatus,
  duplicate: z.boolean().describe('It was received before, and starts nothing new.'),
});
export type EventReceipt = z.infer<typeof EventReceipt>;
