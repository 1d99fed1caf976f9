import { z } from 'zod';
import { Id } from './common.ts';
import { Duration } from './durations.ts';
import { ModelChoice, ModelRef } from './models.ts';

export const AgentRoleName = z
  .string()
  .regex(/^[a-z][a-z0-9-]{0,39}$/, 'A role is named in lower-case letters, digits and hyphens.');

export const AgentRole = z
  .strictObject({
    name: AgentRoleName,
    description: z.string().trim().min(1, 'Say what the role is for.').max(300).describe('The lead chooses by it.'),
    instructions: z.string().max(20_000).default(''),
    tools: z.array(z.string().min(1).max(200)).max(200).optional().describe('Names, with `*`. By default, all.'),
    skills: z.array(z.string().min(1).max(200)).max(200).optional().describe('Names, with `*`. By default, all.'),
    ...ModelChoice.shape,
  })
  .meta({ id: 'AgentRole' });
export type AgentRole = z.infer<typeof AgentRole>;

export const AgentRoles = z
  .array(AgentRole)
  .max(50)
  .superRefine((roles, context) => {
    const twice = roles.findIndex((role, index) => roles.findIndex(({ name }) => name === role.name) < index);
    if (twice >= 0) context.addIssue({ code: 'custom', path: [twice, 'name'], message: 'Two roles have this name.' });
  });

export const RunLimits = z.strictObject({
  steps: z.number().int().min(1).max(1_000_000).default(2500).describe('Then the run pauses, and offers to go on.'),
  time: Duration.default('12h').describe('Of work, not of waiting. Then the run pauses, and offers to go on.'),
  runs: z.number().int().min(1).max(250).default(100).describe('How many work at once in the workspace. More wait.'),
  helpers: z.number().int().min(1).max(64).default(8).describe('How many helpers of one agent work at once.'),
  depth: z.number().int().min(0).max(5).default(2).describe('How deep helpers nest. 0 turns them off.'),
});
export type RunLimits = z.infer<typeof RunLimits>;

export const AgentSettings = z.object({
  limits: RunLimits,
  roles: AgentRoles.describe("The workspace's own. One with a built-in role's name replaces it."),
  builtInRoles: AgentRoles,
});
export type AgentSettings = z.infer<typeof AgentSettings>;

export const ChangeAgentSettings = z.strictObject({ limits: RunLimits.optional(), roles: AgentRoles.optional() });
export type ChangeAgentSettings = z.infer<typeof ChangeAgentSettings>;

export const Typing = z.strictObject({
  conversationId: Id.optional(),
  role: AgentRoleName.optional().describe('For a new conversation.'),
  model: ModelRef.optional().describe('For a new conversation.'),
});
export type Typing = z.infer<typeof Typing>;
