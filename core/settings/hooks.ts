import type { SettingLevel, SettingName, SettingValue } from '../../contracts/settings.ts';
import { deleteReplacedFiles, refuseUnknownFiles } from '../brand/files.ts';
import { forgetRefusals } from '../egress/rules.ts';
import { assertUsable, checkRouting } from '../models/routing.ts';
import type { Transaction } from '../platform/database.ts';
import { checkPolicy } from '../policy/policies.ts';
import type { Actor } from '../tenancy/actor.ts';

export interface Change<Name extends SettingName> {
  tx: Transaction;
  actor: Actor;
  level: SettingLevel;
  before: SettingValue<Name>;
  after: SettingValue<Name>;
  given: Partial<SettingValue<Name>>;
  existed: boolean;
  removed: boolean;
}

interface Hooks<Name extends SettingName> {
  /** Refuses what the schema cannot tell is wrong. */
  check?(change: Change<Name>): unknown;
  /** In the same commit. */
  saved?(change: Change<Name>): Promise<void>;
  /** By default, the entry has no target, and its details are what was given. */
  audit?(change: Change<Name>): { target?: string; details?: Record<string, unknown> };
}

/** What a setting needs beyond its declaration, if anything. */
export const HOOKS: { [Name in SettingName]?: Hooks<Name> } = {
  sandbox: {
    // Names only: a variable may hold a secret, whatever the docs say.
    audit: ({ given }) => ({ details: { settings: Object.keys(given) } }),
  },
  network: {
    saved: ({ tx, actor, level }) => forgetRefusals(tx, actor, level),
    audit: ({ actor, level, before, after, existed, removed }) => ({
      target: actor[`${level}Id`],
      details: { before: existed || level === 'workspace' ? before : null, after: removed ? null : after },
    }),
  },
  redaction: {
    // A pattern may spell out what it hides.
    audit: ({ actor, level, before, after }) => ({
      target: actor[`${level}Id`],
      details: { patternsBefore: before.patterns.length, patternsAfter: after.patterns.length },
    }),
  },
  policy: {
    check: ({ tx, actor, level, before, after }) => checkPolicy(tx, actor, level, after, before),
    audit: ({ level }) => ({ target: level }),
  },
  models: { check: ({ tx, actor, after }) => checkRouting(tx, actor, after) },
  agent: { check: ({ tx, actor, given }) => assertUsable(tx, actor, given.roles?.map(({ model }) => model) ?? []) },
  brand: {
    check: ({ tx, actor, after }) => refuseUnknownFiles(tx, actor, after),
    saved: ({ tx, actor, before, after }) => deleteReplacedFiles(tx, actor, before, after),
  },
};
