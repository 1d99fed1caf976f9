import { Migration } from '@mikro-orm/migrations';

export class WakeChores extends Migration {
  override up(): void {
    this.addSql(CHANGES);
  }
}

const CHANGES = `
create or replace function "admin_alerts_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' then perform pg_notify('perdure_changes', 'adminAlerts'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR DELETE on "admin_alerts" for each ROW execute function "admin_alerts_wake_chores_fn"();

create or replace function "hosts_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' then perform pg_notify('perdure_changes', 'hosts'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR DELETE on "hosts" for each ROW execute function "hosts_wake_chores_fn"();

create or replace function "milestones_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' then perform pg_notify('perdure_changes', 'milestones'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR DELETE on "milestones" for each ROW execute function "milestones_wake_chores_fn"();

create or replace function "outbox_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' then perform pg_notify('perdure_changes', 'outbox'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR DELETE on "outbox" for each ROW execute function "outbox_wake_chores_fn"();

alter table "processes" add "chores" jsonb not null default '[]';

create or replace function "schedule_syncs_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' or old.revision is distinct from new.revision then perform pg_notify('perdure_changes', 'scheduleSyncs'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR UPDATE OR DELETE on "schedule_syncs" for each ROW execute function "schedule_syncs_wake_chores_fn"();

create or replace function "strikes_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' then perform pg_notify('perdure_changes', 'strikes'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR DELETE on "strikes" for each ROW execute function "strikes_wake_chores_fn"();

create or replace function "organization_roles_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' or old.role is distinct from new.role then perform pg_notify('perdure_changes', 'organizationRoles'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR UPDATE OR DELETE on "organization_roles" for each ROW execute function "organization_roles_wake_chores_fn"();

create or replace function "workspaces_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' or old.paused_at is distinct from new.paused_at or old.deleted_at is distinct from new.deleted_at then perform pg_notify('perdure_changes', 'workspaces'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR UPDATE OR DELETE on "workspaces" for each ROW execute function "workspaces_wake_chores_fn"();

create or replace function "webhooks_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' or old.paused is distinct from new.paused then perform pg_notify('perdure_changes', 'webhooks'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR UPDATE OR DELETE on "webhooks" for each ROW execute function "webhooks_wake_chores_fn"();

create or replace function "members_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' or old.role is distinct from new.role or old.can_approve is distinct from new.can_approve or old.removed_at is distinct from new.removed_at then perform pg_notify('perdure_changes', 'members'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR UPDATE OR DELETE on "members" for each ROW execute function "members_wake_chores_fn"();

create or replace function "topics_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' then perform pg_notify('perdure_changes', 'topics'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR DELETE on "topics" for each ROW execute function "topics_wake_chores_fn"();

create or replace function "terminals_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' then perform pg_notify('perdure_changes', 'terminals'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR DELETE on "terminals" for each ROW execute function "terminals_wake_chores_fn"();

create or replace function "sandbox_operations_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' then perform pg_notify('perdure_changes', 'sandboxOperations'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR DELETE on "sandbox_operations" for each ROW execute function "sandbox_operations_wake_chores_fn"();

create or replace function "conversations_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' or old.deleted_at is distinct from new.deleted_at then perform pg_notify('perdure_changes', 'conversations'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR UPDATE OR DELETE on "conversations" for each ROW execute function "conversations_wake_chores_fn"();

create or replace function "webhook_deliveries_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' or old.next_attempt_at is distinct from new.next_attempt_at then perform pg_notify('perdure_changes', 'webhookDeliveries'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR UPDATE OR DELETE on "webhook_deliveries" for each ROW execute function "webhook_deliveries_wake_chores_fn"();

create or replace function "runs_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' or old.status is distinct from new.status then perform pg_notify('perdure_changes', 'runs'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR UPDATE OR DELETE on "runs" for each ROW execute function "runs_wake_chores_fn"();

create or replace function "passages_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' then perform pg_notify('perdure_changes', 'passages'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR DELETE on "passages" for each ROW execute function "passages_wake_chores_fn"();

create or replace function "approvals_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' or old.status is distinct from new.status or old.votes is distinct from new.votes or old.revision is distinct from new.revision or old.next_email_at is distinct from new.next_email_at then perform pg_notify('perdure_changes', 'approvals'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR UPDATE OR DELETE on "approvals" for each ROW execute function "approvals_wake_chores_fn"();

create or replace function "channels_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' or old.enabled is distinct from new.enabled then perform pg_notify('perdure_changes', 'channels'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR UPDATE OR DELETE on "channels" for each ROW execute function "channels_wake_chores_fn"();

create or replace function "channel_results_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' then perform pg_notify('perdure_changes', 'channelResults'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR DELETE on "channel_results" for each ROW execute function "channel_results_wake_chores_fn"();

create or replace function "channel_replies_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' then perform pg_notify('perdure_changes', 'channelReplies'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR DELETE on "channel_replies" for each ROW execute function "channel_replies_wake_chores_fn"();

create or replace function "channel_events_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' then perform pg_notify('perdure_changes', 'channelEvents'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR DELETE on "channel_events" for each ROW execute function "channel_events_wake_chores_fn"();

create or replace function "automations_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' or old.next_at is distinct from new.next_at or old.pause_reason is distinct from new.pause_reason or old.email_at is distinct from new.email_at then perform pg_notify('perdure_changes', 'automations'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR UPDATE OR DELETE on "automations" for each ROW execute function "automations_wake_chores_fn"();

create or replace function "firings_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' then perform pg_notify('perdure_changes', 'firings'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR DELETE on "firings" for each ROW execute function "firings_wake_chores_fn"();
`;
