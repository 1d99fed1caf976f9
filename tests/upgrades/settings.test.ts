import { sql } from 'kysely';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { openDatabase } from '../../core/platform/database.ts';
import { migrate, openOrm } from '../../core/platform/migrate.ts';
import { readBothLevels, readSetting } from '../../core/tenancy/settings.ts';
import { createDatabase } from '../support/services.ts';

const policy = (action: string) => ({ default: action, commands: [{ match: 'rm *', action: 'deny' }], tools: [] });
const rules = (host: string) => ({ default: 'confirm', allow: [], confirm: [], deny: [host] });
const json = (value: unknown) => `'${JSON.stringify(value)}'`;
const roles = [{ name: 'critic', description: 'Finds faults', instructions: '' }];

const RELEASED = `
  insert into organizations (id, name) values ('org', '');
  insert into workspaces (id, organization_id, name, keep_conversations_days) values ('ws', 'org', '', 30), ('bare', 'org', '', null);
  insert into organization_policies (organization_id, policy) values ('org', ${json(policy('confirm'))});
  insert into workspace_policies (workspace_id, policy) values ('ws', ${json(policy('deny'))});
  insert into network_rules (owner_id, organization_id, workspace_id, rules)
    values ('org', 'org', null, ${json(rules('a.test'))}), ('ws', 'org', 'ws', ${json(rules('b.test'))});
  insert into redaction_lists (owner_id, organization_id, workspace_id, patterns)
    values ('org', 'org', null, '["a+"]'), ('ws', 'org', 'ws', '["b+"]');
  insert into sandbox_settings (workspace_id, settings) values ('ws', '{"cpus": 0.5}');
  insert into agent_settings (workspace_id, settings) values ('ws', ${json({ roles })});
  insert into model_routings (workspace_id, routing) values ('ws', '{"title": "default"}');
  insert into learning_opt_outs (owner_id, workspace_id) values ('ws', 'ws'), ('a-member', 'bare');
  insert into budgets (owner_id, scope, unit, amount) values
    ('ws', 'run', 'tokens', 1), ('ws', 'run', 'dollars', 0.25), ('ws', 'member', 'tokens', 3), ('ws', 'member', 'dollars', 4),
    ('ws', 'workspace', 'tokens', 5e12), ('ws', 'workspace', 'dollars', 6), ('org', 'organization', 'dollars', 7.5)`;

const OLD_TABLES = [
  'organization_policies',
  'workspace_policies',
  'network_rules',
  'redaction_lists',
  'sandbox_settings',
  'agent_settings',
  'model_routings',
  'budgets',
];

test('every setting of the release is kept, and a process of that release still reads it', async () => {
  const url = await createDatabase({ migrated: false });
  const orm = await openOrm(url);
  await orm.migrator.up({ to: '0001-initial-schema' });
  await orm.em.execute(RELEASED).finally(() => orm.close());
  const db = openDatabase(url, pino({ level: 'silent' }));
  await using _closing = { [Symbol.asyncDispose]: () => db.destroy() };
  const readOldTables = () =>
    Promise.all(
      OLD_TABLES.map(async (name) => new Set((await sql`select * from ${sql.table(name)}`.execute(db)).rows)),
    );
  const before = await readOldTables();

  await migrate(url);
  expect(await readOldTables()).toEqual(before);
  const [ws, bare] = [{ workspaceId: 'ws' }, { workspaceId: 'bare' }];
  expect(await readBothLevels(db, ws, 'policy')).toEqual({
    organization: policy('confirm'),
    workspace: policy('deny'),
  });
  expect(await readBothLevels(db, ws, 'network')).toEqual({
    organization: rules('a.test'),
    workspace: rules('b.test'),
  });
  expect(await readBothLevels(db, ws, 'redaction')).toEqual({
    organization: { patterns: ['a+'] },
    workspace: { patterns: ['b+'] },
  });
  expect(await readBothLevels(db, ws, 'budget')).toEqual({
    organization: { monthlyDollars: 7.5 },
    workspace: {
      runTokens: 1,
      runDollars: 0.25,
      memberMonthlyTokens: 3,
      memberMonthlyDollars: 4,
      monthlyTokens: 5e12,
      monthlyDollars: 6,
    },
  });
  expect(await readSetting(db, ws, 'sandbox')).toMatchObject({ cpus: 0.5, memoryMb: 4096 });
  expect(await readSetting(db, ws, 'agent')).toMatchObject({ roles, limits: { steps: 2500 } });
  expect(await readSetting(db, ws, 'models')).toEqual({ title: 'default' });
  expect(await readSetting(db, ws, 'memory')).toEqual({ learn: false });
  expect(await readSetting(db, ws, 'retention')).toEqual({ conversationDays: 30 });
  expect(await readSetting(db, bare, 'memory')).toEqual({ learn: true });
  expect(await readSetting(db, bare, 'retention')).toEqual({ conversationDays: null });
});
