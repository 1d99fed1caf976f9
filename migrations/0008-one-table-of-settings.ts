import { Migration } from '@mikro-orm/migrations';

export class OneTableOfSettings extends Migration {
  override up(): void {
    this.addSql(MOVE);
    this.addSql(VIEWS);
  }
}

const MOVE = `
lock table organization_policies, workspace_policies, network_rules, redaction_lists, sandbox_settings, agent_settings,
  model_routings, budgets, workspaces;

create table "settings" ("owner_id" text not null, "name" text not null, "organization_id" text not null, "workspace_id" text null, "value" jsonb not null, primary key ("owner_id", "name"));
alter table "settings" add constraint "settings_organization_id_foreign" foreign key ("organization_id") references "organizations" ("id") on delete cascade;
alter table "settings" add constraint "settings_workspace_id_foreign" foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;

insert into settings (owner_id, name, organization_id, workspace_id, value)
select owner_id, chosen.name, organization_id, workspace_id, value
from (
  select organization_id, 'policy', policy from organization_policies
  union all select workspace_id, 'policy', policy from workspace_policies
  union all select owner_id, 'network', rules from network_rules
  union all select owner_id, 'redaction', jsonb_build_object('patterns', patterns) from redaction_lists
  union all select workspace_id, 'sandbox', settings from sandbox_settings
  union all select workspace_id, 'agent', settings from agent_settings
  union all select workspace_id, 'models', routing from model_routings
  union all select workspace_id, 'memory', '{"learn": false}' from learning_opt_outs where owner_id = workspace_id
  union all select id, 'retention', jsonb_build_object('conversationDays', keep_conversations_days)
    from workspaces where keep_conversations_days is not null
  union all select owner_id, 'budget', jsonb_object_agg(
      case scope when 'run' then 'run' when 'member' then 'memberMonthly' else 'monthly' end || initcap(unit), amount
    ) from budgets group by owner_id
) chosen (owner_id, name, value) join (
  select id, organization_id, id from workspaces union all select id, id, null from organizations
) owners (owner_id, organization_id, workspace_id) using (owner_id);

drop table organization_policies, workspace_policies, network_rules, redaction_lists, sandbox_settings, agent_settings,
  model_routings, budgets;
alter table "workspaces" drop column "keep_conversations_days";
`;

// Processes of the release before go on during an upgrade, and must be bound by the same rules.
const VIEWS = `
create view organization_policies as
  select organization_id, value as policy from settings where name = 'policy' and workspace_id is null;
create view workspace_policies as
  select workspace_id, value as policy from settings where name = 'policy' and workspace_id is not null;
create view network_rules as
  select owner_id, organization_id, workspace_id, value as rules from settings where name = 'network';
create view redaction_lists as
  select owner_id, organization_id, workspace_id, value -> 'patterns' as patterns from settings where name = 'redaction';
create view sandbox_settings as select workspace_id, value as settings from settings where name = 'sandbox';
create view agent_settings as select workspace_id, value as settings from settings where name = 'agent';
create view model_routings as select workspace_id, value as routing from settings where name = 'models';
create view budgets as
  select owner_id, amount::float8, lower(substring(field from 'Tokens|Dollars')) as unit,
    coalesce(substring(field from '^run|^member'), case when workspace_id is null then 'organization' else 'workspace' end) as scope
  from settings, jsonb_each_text(value) fields (field, amount) where name = 'budget';
`;
