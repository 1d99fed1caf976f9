// A setting is declared here, once. Its storage, role check, audit entry, routes and section of the workspace file follow.
import { z } from 'zod';
import { AgentRoles, RunLimits } from './agent.ts';
import { Brand } from './brand.ts';
import { MemorySettings } from './memory.ts';
import { ModelRouting } from './models.ts';
import { NetworkRules } from './network.ts';
import { Policy } from './policy.ts';
import { CheckedPatterns } from './redaction.ts';
import { SandboxSettings } from './sandboxes.ts';
import { Retention } from './tenancy.ts';
import { WorkspaceBudget } from './usage.ts';

export interface Setting<Schema extends z.ZodObject = z.ZodObject> {
  schema: Schema;
  defaults: z.output<Schema>;
  /** Completes "Only admins can change …". */
  about: string;
  /** The action of its entries in the audit log. */
  audit: `${string}.${string}`;
  /** Where the API reads and writes it. Without one, it has routes in the table whose answers hold more than it. */
  path?: `/${string}`;
  /** A save keeps the fields that it leaves out. By default it replaces the whole. */
  partial?: boolean;
  /** Sections of the workspace file that hold one field each. By default there is one, named as the setting. */
  sections?: Record<string, string>;
}

function defineSetting<Schema extends z.ZodObject, const Given>(
  setting: Setting<Schema> & Given,
): Setting<Schema> & Pick<Given, keyof Given & 'path'> {
  return setting;
}

/** A setting's name is stored, so it is permanent. */
export const SETTINGS = {
  sandbox: defineSetting({
    schema: SandboxSettings,
    defaults: {
      image: null,
      memoryMb: 4096,
      cpus: 2,
      processes: 1024,
      diskMb: null,
      commandTimeoutSeconds: 600,
      quotaMb: 10_000,
      environment: {},
    },
    about: 'its sandbox settings',
    audit: 'sandbox-settings.changed',
    path: '/sandbox-settings',
    partial: true,
  }),
  network: defineSetting({
    schema: NetworkRules,
    defaults: NetworkRules.parse({}),
    about: 'its network rules',
    audit: 'network.changed',
  }),
  redaction: defineSetting({
    schema: z.strictObject({ patterns: CheckedPatterns }),
    defaults: { patterns: [] },
    about: 'what is redacted',
    audit: 'redaction.changed',
    sections: { redact: 'patterns' },
  }),
  policy: defineSetting({
    schema: Policy,
    defaults: Policy.parse({}),
    about: 'its policy',
    audit: 'policy.changed',
  }),
  memory: defineSetting({
    schema: MemorySettings.pick({ learn: true }).strict(),
    defaults: { learn: true },
    about: 'whether the workspace learns',
    audit: 'memory.configured',
  }),
  models: defineSetting({
    schema: ModelRouting,
    defaults: {},
    about: 'which models it uses',
    audit: 'routing.changed',
    path: '/model-routing',
  }),
  budget: defineSetting({
    schema: WorkspaceBudget,
    defaults: {},
    about: 'its budget',
    audit: 'budget.changed',
  }),
  retention: defineSetting({
    schema: Retention,
    defaults: { conversationDays: null },
    about: 'how long conversations are kept',
    audit: 'retention.changed',
    path: '/retention',
  }),
  agent: defineSetting({
    schema: z.strictObject({ limits: RunLimits, roles: AgentRoles }),
    defaults: { limits: RunLimits.parse({}), roles: [] },
    about: "the agent's roles and limits",
    audit: 'agent.changed',
    partial: true,
    sections: { limits: 'limits', roles: 'roles' },
  }),
  brand: defineSetting({
    schema: Brand,
    defaults: {
      theme: 'harbor',
      colors: [],
      headingFont: null,
      bodyFont: null,
      chineseFont: null,
      logo: null,
      slidesTemplate: null,
      reportTemplate: null,
    },
    about: 'its brand',
    audit: 'brand.changed',
    path: '/brand',
    partial: true,
  }),
};

export type SettingName = keyof typeof SETTINGS;
export type SettingValue<Name extends SettingName> = (typeof SETTINGS)[Name]['defaults'];
export type SettingLevel = 'workspace' | 'organization';

/** The name of the client's method that saves it. */
export function setterOf(name: string): string {
  return `set${name.charAt(0).toUpperCase()}${name.slice(1)}`;
}
