import { Migration } from '@mikro-orm/migrations';

export class InitialSchema extends Migration {
  override up(): void {
    this.addSql(SCHEMA);
  }
}

const SCHEMA = `
create extension if not exists vector;

create table "admin_alerts" (
  "id" text not null,
  "workspace_id" text not null,
  "audience" text not null,
  "subject" text not null,
  "text" text not null,
  "console_path" text not null,
  "send_at" timestamptz null default now(),
  primary key ("id")
);
create index "admin_alerts_send_at_index" on "admin_alerts" ("send_at");

create table "budgets" (
  "owner_id" text not null,
  "scope" text not null,
  "unit" text not null,
  "amount" double precision not null,
  primary key ("owner_id", "scope", "unit")
);

create table "budget_marks" (
  "holder_id" text not null,
  "month" text not null,
  "unit" text not null,
  "amount" double precision not null,
  "extended_to" double precision not null default 0,
  "warned_of" double precision not null default 0,
  primary key ("holder_id", "month", "unit", "amount")
);

create table "hosts" (
  "id" text not null,
  "name" text not null,
  "lease_expires_at" timestamptz not null,
  "link_host" text null,
  "link_port" int null,
  primary key ("id")
);

create table "milestones" (
  "id" bigserial primary key,
  "workspace_id" text not null,
  "conversation_id" text not null,
  "run_id" text not null,
  "member_id" text not null,
  "trigger" text not null,
  "type" text not null,
  "data" jsonb not null,
  "created_at" timestamptz not null default now()
);

create table "organizations" (
  "id" text not null,
  "name" text not null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);

create table "model_providers" (
  "id" text not null,
  "organization_id" text not null,
  "name" text not null,
  "format" text not null,
  "base_url" text not null,
  "models" jsonb not null,
  "max_requests" int null,
  "encrypted_key" text null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
alter table "model_providers" add constraint "model_providers_organization_id_name_unique" unique ("organization_id", "name");

create table "model_prices" (
  "organization_id" text not null,
  "model" text not null,
  "input" double precision not null,
  "cached" double precision null,
  "cache_write" double precision null,
  "output" double precision not null,
  primary key ("organization_id", "model")
);

create table "connectors" (
  "id" text not null,
  "organization_id" text not null,
  "name" text not null,
  "settings" jsonb not null,
  "encrypted_client_secret" text null,
  "revision" int not null default 0,
  primary key ("id")
);
alter table "connectors" add constraint "connectors_organization_id_name_unique" unique ("organization_id", "name");

create table "connector_listings" (
  "id" text not null,
  "connector_id" text not null,
  "tool_count" int not null,
  "listing" jsonb not null,
  primary key ("id")
);

create table "organization_policies" (
  "organization_id" text not null,
  "policy" jsonb not null,
  primary key ("organization_id")
);

create table "outbox" (
  "id" text not null,
  "workflow_id" text not null,
  "intent" jsonb not null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);

create table "processes" (
  "id" text not null,
  "kind" text not null,
  "hostname" text not null,
  "version" text not null,
  "memory_bytes" bigint not null,
  "disk_bytes" bigint not null,
  "disk_free_bytes" bigint not null,
  "started_at" timestamptz not null,
  "seen_at" timestamptz not null,
  primary key ("id")
);

create table "provider_requests" (
  "id" text not null,
  "provider_id" text not null,
  "workspace_id" text not null,
  "admitted" boolean not null default false,
  "expires_at" timestamptz not null,
  primary key ("id")
);
create index "provider_requests_provider_id_index" on "provider_requests" ("provider_id");

create table "schedule_syncs" (
  "schedule_id" text not null,
  "revision" int not null default 0,
  "claimed_until" timestamptz not null default now(),
  primary key ("schedule_id")
);

create table "sign_in_attempts" (
  "key" text not null,
  "count" int not null,
  "expires_at" timestamptz not null,
  primary key ("key")
);

create table "sign_in_states" (
  "id" text not null,
  "identifier" text not null,
  "value" text not null,
  "expires_at" timestamptz not null,
  "created_at" timestamptz not null default now(),
  "updated_at" timestamptz not null default now(),
  primary key ("id")
);
create index "sign_in_states_identifier_index" on "sign_in_states" ("identifier");

create table "spending" (
  "holder_id" text not null,
  "month" text not null,
  "shard" smallint not null,
  "tokens" bigint not null,
  "dollars" numeric(28,12) not null,
  primary key ("holder_id", "month", "shard")
);

create table "usage_days" (
  "organization_id" text not null,
  "day" text not null,
  "workspace_id" text not null,
  "member_id" text not null,
  "model" text not null,
  "shard" smallint not null,
  "calls" bigint not null,
  "input_tokens" bigint not null,
  "cached_tokens" bigint not null,
  "output_tokens" bigint not null,
  "dollars" numeric(28,12) not null,
  "unpriced_calls" bigint not null,
  primary key ("organization_id", "day", "workspace_id", "member_id", "model", "shard")
);

create table "usage_records" (
  "id" text not null,
  "organization_id" text not null,
  "workspace_id" text not null,
  "member_id" text not null,
  "conversation_id" text null,
  "run_id" text null,
  "helper_run_id" text null,
  "purpose" text not null,
  "outcome" text not null,
  "model" text not null,
  "input_tokens" bigint not null,
  "cached_tokens" bigint not null,
  "cache_write_tokens" bigint not null,
  "output_tokens" bigint not null,
  "estimated" boolean not null,
  "dollars" numeric(28,12) null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "usage_records_run_id_index" on "usage_records" ("run_id");
create index "usage_records_organization_id_created_at_id_index" on "usage_records" ("organization_id", "created_at", "id");

create table "users" (
  "id" text not null,
  "name" text not null,
  "email" text not null,
  "email_verified" boolean not null default false,
  "image" text null,
  "operator" boolean not null default false,
  "created_at" timestamptz not null default now(),
  "updated_at" timestamptz not null default now(),
  primary key ("id")
);
alter table "users" add constraint "users_email_unique" unique ("email");

create table "sign_in_methods" (
  "id" text not null,
  "user_id" text not null,
  "provider_id" text not null,
  "account_id" text not null,
  "password" text null,
  "access_token" text null,
  "refresh_token" text null,
  "id_token" text null,
  "access_token_expires_at" timestamptz null,
  "refresh_token_expires_at" timestamptz null,
  "scope" text null,
  "created_at" timestamptz not null default now(),
  "updated_at" timestamptz not null default now(),
  primary key ("id")
);
create index "sign_in_methods_user_id_index" on "sign_in_methods" ("user_id");
alter table "sign_in_methods" add constraint "sign_in_methods_provider_id_account_id_unique" unique ("provider_id", "account_id");

create table "sessions" (
  "id" text not null,
  "user_id" text not null,
  "token" text not null,
  "ip_address" text null,
  "user_agent" text null,
  "expires_at" timestamptz not null,
  "created_at" timestamptz not null default now(),
  "updated_at" timestamptz not null default now(),
  primary key ("id")
);
create index "sessions_user_id_index" on "sessions" ("user_id");
alter table "sessions" add constraint "sessions_token_unique" unique ("token");

create table "organization_roles" (
  "organization_id" text not null,
  "user_id" text not null,
  "role" text not null,
  primary key ("organization_id", "user_id")
);

create table "workspaces" (
  "id" text not null,
  "organization_id" text not null,
  "name" text not null,
  "keep_conversations_days" int null,
  "created_at" timestamptz not null default now(),
  "paused_at" timestamptz null,
  "deleted_at" timestamptz null,
  primary key ("id")
);
create index "workspaces_organization_id_index" on "workspaces" ("organization_id");

create table "web_search_settings" (
  "workspace_id" text not null,
  "provider" text not null,
  "url" text null,
  "encrypted_key" text null,
  primary key ("workspace_id")
);

create table "webhooks" (
  "id" text not null,
  "workspace_id" text not null,
  "name" text not null,
  "url" text not null,
  "events" jsonb not null,
  "from_file" boolean not null default false,
  "encrypted_secret" text not null,
  "encrypted_former_secret" text null,
  "former_secret_until" timestamptz null,
  "paused" boolean not null default false,
  "notice" text null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
alter table "webhooks" add constraint "webhooks_workspace_id_name_unique" unique ("workspace_id", "name");

create table "snapshot_stores" (
  "id" text not null,
  "workspace_id" text not null,
  "generation" int not null default 0,
  "swept_until" bigint not null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "snapshot_stores_workspace_id_index" on "snapshot_stores" ("workspace_id");

create table "snapshot_packs" (
  "id" text not null,
  "workspace_id" text not null,
  "store_id" text not null,
  "bytes" int not null,
  "blob_bytes" bigint not null,
  "emptied_at" timestamptz null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "snapshot_packs_store_id_index" on "snapshot_packs" ("store_id");

create table "snapshot_blobs" (
  "store_id" text not null,
  "hash" bytea not null,
  "workspace_id" text not null,
  "pack_id" text not null,
  "frame_offset" int not null,
  "frame_length" int not null,
  "position" int not null,
  "size" int not null,
  "summary" jsonb null,
  primary key ("store_id", "hash")
);
create index "snapshot_blobs_pack_id_index" on "snapshot_blobs" ("pack_id");

create table "skills" (
  "id" text not null,
  "organization_id" text null,
  "workspace_id" text null,
  "scope" text not null,
  "owner_id" text not null,
  "name" text not null,
  "installed_version" int null,
  primary key ("id")
);
create index "skills_owner_id_index" on "skills" ("owner_id");

create table "skill_versions" (
  "id" text not null,
  "skill_id" text not null,
  "number" int not null,
  "digest" text not null,
  "manifest" jsonb not null,
  "source" text not null,
  "created_at" timestamptz not null default now(),
  "revoked_at" timestamptz null,
  primary key ("id")
);
alter table "skill_versions" add constraint "skill_versions_skill_id_number_unique" unique ("skill_id", "number");

create table "skill_files" (
  "version_id" text not null,
  "path" text not null,
  "content" bytea not null,
  primary key ("version_id", "path")
);

create table "skill_switches" (
  "workspace_id" text not null,
  "skill_id" text not null,
  "enabled" boolean not null,
  primary key ("workspace_id", "skill_id")
);

create table "secrets" (
  "id" text not null,
  "organization_id" text not null,
  "workspace_id" text null,
  "scope" text not null,
  "owner_id" text not null,
  "name" text not null,
  "encrypted_value" text not null,
  "hosts" jsonb not null,
  "headers" jsonb not null,
  "allow_http" boolean not null,
  "updated_at" timestamptz not null default now(),
  "last_used_at" timestamptz null,
  primary key ("id")
);
alter table "secrets" add constraint "secrets_owner_id_name_unique" unique ("owner_id", "name");

create table "sandboxes" (
  "id" text not null,
  "workspace_id" text not null,
  "owner_kind" text not null,
  "owner_id" text not null,
  "kept_for" text null,
  "seed" jsonb null,
  "store_id" text not null,
  "state" text not null default 'away',
  "host_id" text null,
  "generation" int not null default 0,
  "snapshot_id" text null,
  "last_change" int not null default 0,
  "save_error" text null,
  "last_used_at" timestamptz not null default now(),
  "tidied_at" timestamptz not null default now(),
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "sandboxes_workspace_id_index" on "sandboxes" ("workspace_id");
create index "sandboxes_store_id_index" on "sandboxes" ("store_id");
create index "sandboxes_host_id_index" on "sandboxes" ("host_id");
create unique index "sandboxes_one_per_owner" on "sandboxes" ("owner_kind", "owner_id") where kept_for is null;

create table "snapshots" (
  "id" text not null,
  "workspace_id" text not null,
  "store_id" text not null,
  "sandbox_id" text not null,
  "number" int not null,
  "root" text not null,
  "files" int not null,
  "bytes" bigint not null,
  "skipped" jsonb not null,
  "skipped_count" int not null,
  "run_id" text null,
  "call_id" text null,
  "held_until" timestamptz null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "snapshots_store_id_index" on "snapshots" ("store_id");
alter table "snapshots" add constraint "snapshots_sandbox_id_number_unique" unique ("sandbox_id", "number");

create table "sandbox_changes" (
  "id" text not null,
  "workspace_id" text not null,
  "sandbox_id" text not null,
  "number" int not null,
  "kind" text not null,
  "title" text not null,
  "conversation_id" text null,
  "run_id" text null,
  "boot_id" text null,
  "state" text not null,
  "snapshot_id" text null,
  "told_in" text null,
  "finished_at" timestamptz null,
  primary key ("id")
);
create index "sandbox_changes_run_id_index" on "sandbox_changes" ("run_id");
create index "sandbox_changes_sandbox_id_state_index" on "sandbox_changes" ("sandbox_id", "state");
alter table "sandbox_changes" add constraint "sandbox_changes_sandbox_id_number_unique" unique ("sandbox_id", "number");

create table "previews" (
  "id" text not null,
  "workspace_id" text not null,
  "sandbox_id" text not null,
  "port" int not null,
  "path" text not null,
  "title" text null,
  "shown_at" timestamptz not null default now(),
  primary key ("id")
);
alter table "previews" add constraint "previews_sandbox_id_port_unique" unique ("sandbox_id", "port");

create table "redaction_lists" (
  "owner_id" text not null,
  "organization_id" text not null,
  "workspace_id" text null,
  "patterns" jsonb not null,
  primary key ("owner_id")
);

create table "personas" (
  "workspace_id" text not null,
  "version" int not null,
  "name" text not null,
  "persona" text not null,
  "member_id" text not null,
  "created_at" timestamptz not null default now(),
  primary key ("workspace_id", "version")
);

create table "network_refusals" (
  "id" text not null,
  "workspace_id" text not null,
  "sandbox_id" text not null,
  "run_id" text null,
  "destination" text not null,
  "verdict" jsonb not null,
  primary key ("id")
);
create index "network_refusals_workspace_id_index" on "network_refusals" ("workspace_id");
create index "network_refusals_sandbox_id_index" on "network_refusals" ("sandbox_id");

create table "network_rules" (
  "owner_id" text not null,
  "organization_id" text not null,
  "workspace_id" text null,
  "rules" jsonb not null,
  primary key ("owner_id")
);
create index "network_rules_workspace_id_index" on "network_rules" ("workspace_id");

create table "network_grants" (
  "id" text not null,
  "workspace_id" text not null,
  "sandbox_id" text not null,
  "destination" text not null,
  "scope" text not null,
  "run_id" text null,
  "used" boolean not null default false,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "network_grants_workspace_id_index" on "network_grants" ("workspace_id");
create index "network_grants_sandbox_id_index" on "network_grants" ("sandbox_id");

create table "model_routings" (
  "workspace_id" text not null,
  "routing" jsonb not null,
  primary key ("workspace_id")
);

create table "memories" (
  "id" text not null,
  "organization_id" text not null,
  "workspace_id" text null,
  "scope" text not null,
  "owner_id" text not null,
  "status" text not null,
  "replaces_id" text null,
  "pinned" boolean not null default false,
  "fingerprint" text not null,
  "version" int not null default 1,
  "text" text not null,
  "source" text not null,
  "author_id" text not null,
  "conversation_id" text null,
  "updated_at" timestamptz not null default now(),
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "memories_replaces_id_index" on "memories" ("replaces_id");
create index "memories_owner_id_status_id_index" on "memories" ("owner_id", "status", "id");
create index "memories_owner_id_fingerprint_index" on "memories" ("owner_id", "fingerprint");
create index "memories_pinned" on "memories" ("owner_id") where pinned;

create table "memory_versions" (
  "memory_id" text not null,
  "version" int not null,
  "text" text not null,
  "source" text not null,
  "author_id" text not null,
  "conversation_id" text null,
  "updated_at" timestamptz not null default now(),
  primary key ("memory_id", "version")
);

create table "members" (
  "id" text not null,
  "workspace_id" text not null,
  "user_id" text not null,
  "role" text not null,
  "can_approve" boolean not null default false,
  "can_use_terminal" boolean not null default false,
  "created_at" timestamptz not null default now(),
  "removed_at" timestamptz null,
  primary key ("id")
);
create index "members_user_id_index" on "members" ("user_id");
alter table "members" add constraint "members_workspace_id_user_id_unique" unique ("workspace_id", "user_id");

create table "uploads" (
  "id" text not null,
  "workspace_id" text not null,
  "member_id" text not null,
  "name" text not null,
  "bytes" bigint null,
  "sandbox_id" text null,
  "awaited_by" text null,
  "path" text null,
  "snapshot_id" text null,
  "object_removed_at" timestamptz null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "uploads_awaited_by_index" on "uploads" ("awaited_by");

create table "topics" (
  "id" text not null,
  "workspace_id" text not null,
  "member_id" text not null,
  "name" text not null,
  "instructions" text not null,
  "shared" boolean not null,
  "own_sandbox" boolean not null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);

create table "topic_participants" (
  "topic_id" text not null,
  "member_id" text not null,
  "workspace_id" text not null,
  primary key ("topic_id", "member_id")
);
create index "topic_participants_member_id_index" on "topic_participants" ("member_id");

create table "terminals" (
  "id" text not null,
  "workspace_id" text not null,
  "sandbox_id" text not null,
  "member_id" text not null,
  "commands_seen" int not null default 0,
  "activity_saved" int not null default 0,
  "base_snapshot_id" text null,
  "closed_at" timestamptz null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "terminals_sandbox_id_index" on "terminals" ("sandbox_id");

create table "sign_in_links" (
  "hash" text not null,
  "user_id" text not null,
  "issued_by" text null,
  "expires_at" timestamptz not null,
  primary key ("hash")
);
create index "sign_in_links_user_id_index" on "sign_in_links" ("user_id");

create table "sandbox_operations" (
  "id" text not null,
  "workspace_id" text not null,
  "sandbox_id" text not null,
  "member_id" text not null,
  "action" jsonb not null,
  "status" text not null default 'pending',
  "error" text null,
  "path" text null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "sandbox_operations_sandbox_id_index" on "sandbox_operations" ("sandbox_id");

create table "manual_changes" (
  "id" text not null,
  "sandbox_id" text not null,
  "member_id" text not null,
  "tool" text not null,
  "paths" jsonb not null,
  "truncated" boolean not null,
  "shared" boolean not null,
  "told" text[] not null default '{}',
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "manual_changes_sandbox_id_created_at_index" on "manual_changes" ("sandbox_id", "created_at");

create table "git_accounts" (
  "id" text not null,
  "member_id" text not null,
  "secret_id" text not null,
  "kind" text not null,
  "url" text not null,
  "login" text not null,
  "author_name" text not null,
  "author_email" text not null,
  "connected_at" timestamptz not null default now(),
  primary key ("id")
);
create index "git_accounts_member_id_index" on "git_accounts" ("member_id");
alter table "git_accounts" add constraint "git_accounts_secret_id_unique" unique ("secret_id");

create table "connector_authorizations" (
  "id" text not null,
  "connector_id" text not null,
  "member_id" text not null,
  "scope" text not null,
  "revision" int not null,
  "encrypted_flow" text not null,
  "expires_at" timestamptz not null,
  primary key ("id")
);

create table "learning_opt_outs" (
  "owner_id" text not null,
  "workspace_id" text not null,
  primary key ("owner_id")
);

create table "invitations" (
  "id" text not null,
  "workspace_id" text not null,
  "invited_by" text not null,
  "hash" text not null,
  "email" text null,
  "role" text not null,
  "can_approve" boolean not null,
  "created_at" timestamptz not null default now(),
  "expires_at" timestamptz not null,
  primary key ("id")
);
create index "invitations_workspace_id_index" on "invitations" ("workspace_id");
alter table "invitations" add constraint "invitations_hash_unique" unique ("hash");

create table "enabled_connectors" (
  "id" text not null,
  "workspace_id" text not null,
  "connector_id" text not null,
  "credentials" text not null,
  primary key ("id")
);
alter table "enabled_connectors" add constraint "enabled_connectors_workspace_id_connector_id_unique" unique ("workspace_id", "connector_id");

create table "documents" (
  "id" text not null,
  "workspace_id" text not null,
  "member_id" text not null,
  "name" text not null,
  "text" text not null,
  "characters" int not null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
alter table "documents" add constraint "documents_workspace_id_name_unique" unique ("workspace_id", "name");

create table "conversations" (
  "id" text not null,
  "workspace_id" text not null,
  "member_id" text not null,
  "kind" text not null,
  "topic_id" text null,
  "title" text not null,
  "title_source" text not null default 'task',
  "sandbox_id" text not null,
  "forked_from_id" text null,
  "root_id" text null,
  "role" text null,
  "model_choice" jsonb not null default '{}',
  "compaction_wanted" boolean not null default false,
  "skills" jsonb not null default '[]',
  "last_seq" int not null default 0,
  "rewound" jsonb not null default '[]',
  "created_at" timestamptz not null default now(),
  "updated_at" timestamptz(3) not null default now(),
  "deleted_at" timestamptz null,
  primary key ("id")
);
create index "conversations_member_id_index" on "conversations" ("member_id");
create index "conversations_topic_id_index" on "conversations" ("topic_id");
create index "conversations_sandbox_id_index" on "conversations" ("sandbox_id");
create index "conversations_root_id_index" on "conversations" ("root_id");
create index "conversations_deleted" on "conversations" ("deleted_at") where deleted_at is not null;

create table "webhook_deliveries" (
  "id" text not null,
  "workspace_id" text not null,
  "webhook_id" text not null,
  "type" text not null,
  "run_id" text null,
  "conversation_id" text null,
  "body" text not null,
  "status" text not null,
  "attempts" jsonb not null default '[]',
  "failures" int not null default 0,
  "next_attempt_at" timestamptz null default now(),
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "webhook_deliveries_conversation_id_index" on "webhook_deliveries" ("conversation_id");
create index "webhook_deliveries_webhook_id_id_index" on "webhook_deliveries" ("webhook_id", "id");
create index "webhook_deliveries_due" on "webhook_deliveries" ("webhook_id", "next_attempt_at") where status = 'pending';

create table "shares" (
  "id" text not null,
  "workspace_id" text not null,
  "conversation_id" text not null,
  "member_id" text not null,
  "token" text not null,
  "title" text not null,
  "last_seq" int not null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "shares_conversation_id_index" on "shares" ("conversation_id");
alter table "shares" add constraint "shares_token_unique" unique ("token");

create table "runs" (
  "id" text not null,
  "workspace_id" text not null,
  "conversation_id" text not null,
  "member_id" text not null,
  "trigger" text not null,
  "status" text not null,
  "parent_run_id" text null,
  "parent_conversation_id" text null,
  "parent_call_id" text null,
  "root_run_id" text null,
  "root_conversation_id" text null,
  "depth" int not null default 0,
  "execution" int not null default 0,
  "step" int not null default 0,
  "model_failures" int not null default 0,
  "passed_over" jsonb not null default '[]',
  "overflows" int not null default 0,
  "waiting_on" text null,
  "worked_seconds" double precision not null default 0,
  "working_since" timestamptz null,
  "counted_from" jsonb not null default '{}',
  "unfiled" jsonb not null default '[]',
  "max_steps" int null,
  "result_schema" jsonb null,
  "result_failures" int not null default 0,
  "undo" jsonb null,
  "error" text null,
  "error_code" text null,
  "end_seq" int null,
  "unconfirmed" boolean not null default false,
  "stop_requested_at" timestamptz null,
  "created_at" timestamptz not null default now(),
  "ended_at" timestamptz null,
  primary key ("id")
);
create index "runs_conversation_id_index" on "runs" ("conversation_id");
create index "runs_parent_run_id_index" on "runs" ("parent_run_id");
alter table "runs" add constraint "runs_parent_call_id_unique" unique ("parent_call_id");
create index "runs_root_run_id_index" on "runs" ("root_run_id");
create index "runs_workspace_id_id_index" on "runs" ("workspace_id", "id");
create index "runs_working" on "runs" ("workspace_id") where status = 'running';
create index "runs_queued" on "runs" ("conversation_id") where status = 'queued';
create unique index "runs_one_active_per_conversation" on "runs" ("conversation_id") where status = 'running';

create table "start_receipts" (
  "id" text not null,
  "workspace_id" text not null,
  "run_id" text not null,
  "conversation_id" text not null,
  "message_id" text not null,
  "after" int not null,
  "request_hash" text not null,
  primary key ("id")
);
create index "start_receipts_run_id_index" on "start_receipts" ("run_id");

create table "run_setups" (
  "run_id" text not null,
  "workspace_id" text not null,
  "setup" jsonb not null,
  primary key ("run_id")
);

create table "open_calls" (
  "id" text not null,
  "workspace_id" text not null,
  "run_id" text not null,
  "message_id" text not null,
  "position" int not null,
  "name" text not null,
  "arguments" text not null,
  "result_limit" int not null,
  "approval_id" text null,
  "waiting_on" text null,
  "answer" text null,
  "started_at" timestamptz null,
  primary key ("id")
);
create index "open_calls_run_id_index" on "open_calls" ("run_id");

create table "inbox" (
  "id" text not null,
  "workspace_id" text not null,
  "run_id" text not null,
  "member_id" text not null,
  "after" int not null,
  "text" text not null,
  "attachments" jsonb not null,
  primary key ("id")
);
create index "inbox_run_id_index" on "inbox" ("run_id");

create table "passages" (
  "id" bigint not null,
  "shelf" text not null,
  "kind" text not null,
  "memory_id" text null,
  "document_id" text null,
  "conversation_id" text null,
  "message_id" text null,
  "previous_id" bigint null,
  "text" text not null,
  "terms" jsonb not null,
  "length" int not null,
  "embedded_with" text not null default '',
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "passages_memory_id_index" on "passages" ("memory_id");
create index "passages_document_id_index" on "passages" ("document_id");
create index "passages_conversation_id_index" on "passages" ("conversation_id");
create index "passages_embedded_with_kind_index" on "passages" ("embedded_with", "kind");

create table "postings" (
  "shelf" text not null,
  "term" text not null,
  "passage_id" bigint not null,
  primary key ("shelf", "term", "passage_id")
);
create index "postings_passage_id_index" on "postings" ("passage_id");

create table "embeddings" (
  "passage_id" bigint not null,
  "shelf" text not null,
  "model" text not null,
  "vector" halfvec not null,
  "folded" halfvec(384) not null,
  primary key ("passage_id")
);
create index "embeddings_shelf_model_index" on "embeddings" ("shelf", "model");
create index "embeddings_nearest" on "embeddings" using hnsw ("folded" halfvec_ip_ops);

create table "participants" (
  "conversation_id" text not null,
  "member_id" text not null,
  "workspace_id" text not null,
  primary key ("conversation_id", "member_id")
);
create index "participants_member_id_index" on "participants" ("member_id");

create table "messages" (
  "id" text not null,
  "workspace_id" text not null,
  "conversation_id" text not null,
  "seq" int not null,
  "run_id" text not null,
  "role" text not null,
  "text" text not null,
  "details" jsonb not null,
  "model_only" jsonb null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
alter table "messages" add constraint "messages_conversation_id_seq_unique" unique ("conversation_id", "seq");

create table "langgraph_threads" (
  "conversation_id" text not null,
  "workspace_id" text not null,
  "member_id" text not null,
  "alias" text null,
  "metadata" jsonb not null,
  primary key ("conversation_id")
);
alter table "langgraph_threads" add constraint "langgraph_threads_member_id_alias_unique" unique ("member_id", "alias");

create table "langgraph_runs" (
  "id" text not null,
  "conversation_id" text not null,
  "workspace_id" text not null,
  "run_id" text not null,
  "after" int not null,
  "held_up" boolean not null,
  "metadata" jsonb not null,
  "strategy" text not null,
  "modes" jsonb not null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "langgraph_runs_conversation_id_index" on "langgraph_runs" ("conversation_id");

create table "events" (
  "conversation_id" text not null,
  "seq" int not null,
  "workspace_id" text not null,
  "run_id" text not null,
  "type" text not null,
  "version" smallint not null default 1,
  "message_id" text null,
  "data" jsonb not null,
  "created_at" timestamptz not null default now(),
  primary key ("conversation_id", "seq")
);

create table "deltas" (
  "conversation_id" text not null,
  "message_id" text not null,
  "attempt" int not null,
  "piece" int not null,
  "workspace_id" text not null,
  "run_id" text not null,
  "call_id" text null,
  "channel" text not null,
  "offset" int not null,
  "text" text not null,
  primary key ("conversation_id", "message_id", "attempt", "piece")
);

create table "conversation_marks" (
  "conversation_id" text not null,
  "member_id" text not null,
  "workspace_id" text not null,
  "pinned" boolean not null default false,
  "archived" boolean not null default false,
  primary key ("conversation_id", "member_id")
);

create table "connector_sessions" (
  "id" text not null,
  "connector_id" text not null,
  "conversation_id" text not null,
  "encrypted_session" text not null,
  primary key ("id")
);
create index "connector_sessions_conversation_id_index" on "connector_sessions" ("conversation_id");

create table "artifacts" (
  "id" text not null,
  "workspace_id" text not null,
  "conversation_id" text not null,
  "run_id" text not null,
  "path" text not null,
  "version" int not null,
  "snapshot_id" text not null,
  "digest" text not null,
  "bytes" bigint not null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "artifacts_snapshot_id_index" on "artifacts" ("snapshot_id");
alter table "artifacts" add constraint "artifacts_conversation_id_path_version_unique" unique ("conversation_id", "path", "version");

create table "approvals" (
  "id" text not null,
  "workspace_id" text not null,
  "conversation_id" text not null,
  "run_id" text not null,
  "waiting_run_id" text not null,
  "call_id" text null,
  "holds_run" boolean not null,
  "member_id" text not null,
  "member_name" text not null,
  "subject" jsonb not null,
  "parameters" jsonb null,
  "agent_reason" text not null,
  "findings" jsonb not null,
  "revision" int not null default 0,
  "votes" jsonb not null default '[]',
  "status" text not null,
  "emails_sent" int not null default 0,
  "next_email_at" timestamptz null default now(),
  "created_at" timestamptz not null default now(),
  "expires_at" timestamptz null,
  primary key ("id")
);
create index "approvals_conversation_id_index" on "approvals" ("conversation_id");
create index "approvals_run_id_index" on "approvals" ("run_id");
create index "approvals_waiting_run_id_index" on "approvals" ("waiting_run_id");
create index "approvals_workspace_id_status_id_index" on "approvals" ("workspace_id", "status", "id");
create index "approvals_to_email" on "approvals" ("next_email_at") where status = 'pending';

create table "connector_waits" (
  "call_id" text not null,
  "workspace_id" text not null,
  "connector_id" text not null,
  "owner_id" text not null,
  "workflow_id" text not null,
  primary key ("call_id")
);

create table "connector_grants" (
  "id" text not null,
  "connector_id" text not null,
  "workspace_id" text null,
  "scope" text not null,
  "owner_id" text not null,
  "kind" text not null,
  "encrypted_credentials" text not null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
alter table "connector_grants" add constraint "connector_grants_connector_id_owner_id_unique" unique ("connector_id", "owner_id");

create table "connector_checks" (
  "id" text not null,
  "workspace_id" text not null,
  "connector_id" text not null,
  "owner_id" text not null,
  "status" text not null,
  "problem" text null,
  "listing_id" text null,
  "challenge" jsonb null,
  "checked_at" timestamptz not null default now(),
  primary key ("id")
);
alter table "connector_checks" add constraint "connector_checks_connector_id_workspace_id_owner_id_unique" unique ("connector_id", "workspace_id", "owner_id");

create table "channels" (
  "id" text not null,
  "workspace_id" text not null,
  "name" text not null,
  "platform" text not null,
  "url" text null,
  "language" text not null,
  "enabled" boolean not null,
  "encrypted_credentials" text not null,
  "revision" int not null default 0,
  "bot_id" text null,
  "bot_name" text null,
  "holder" text null,
  "leased_until" timestamptz null,
  "connected" boolean not null default false,
  "problem" text null,
  primary key ("id")
);
alter table "channels" add constraint "channels_bot_id_unique" unique ("bot_id");
alter table "channels" add constraint "channels_workspace_id_name_unique" unique ("workspace_id", "name");

create table "channel_posts" (
  "id" text not null,
  "channel_id" text not null,
  "owner_id" text not null,
  "chat" text not null,
  "message_id" text null,
  "digest" text null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "channel_posts_owner_id_index" on "channel_posts" ("owner_id");

create table "channel_link_codes" (
  "channel_id" text not null,
  "member_id" text not null,
  "hash" text not null,
  "expires_at" timestamptz not null,
  primary key ("channel_id", "member_id")
);

create table "channel_links" (
  "id" text not null,
  "channel_id" text not null,
  "member_id" text not null,
  "account" text not null,
  "chat" text not null,
  "approvals" boolean not null default true,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
alter table "channel_links" add constraint "channel_links_channel_id_member_id_unique" unique ("channel_id", "member_id");
alter table "channel_links" add constraint "channel_links_channel_id_account_unique" unique ("channel_id", "account");

create table "channel_threads" (
  "id" text not null,
  "channel_id" text not null,
  "link_id" text null,
  "conversation_id" text not null,
  "last_message" text not null,
  primary key ("id")
);
create index "channel_threads_conversation_id_index" on "channel_threads" ("conversation_id");

create table "channel_results" (
  "id" text not null,
  "channel_id" text not null,
  "link_id" text null,
  "chat" text not null,
  "automation_name" text not null,
  "path" text not null,
  "outcome" text not null,
  "text" text not null,
  "run_id" text null,
  "conversation_id" text null,
  "failures" int not null default 0,
  "due_at" timestamptz not null default now(),
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "channel_results_conversation_id_index" on "channel_results" ("conversation_id");
create index "channel_results_channel_id_chat_created_at_index" on "channel_results" ("channel_id", "chat", "created_at");

create table "channel_replies" (
  "id" text not null,
  "channel_id" text not null,
  "link_id" text null,
  "conversation_id" text not null,
  "run_id" text not null,
  "place" jsonb not null,
  "shown_seq" int not null,
  "progress" jsonb null,
  "failures" int not null default 0,
  "due_at" timestamptz not null default now(),
  primary key ("id")
);
create index "channel_replies_conversation_id_index" on "channel_replies" ("conversation_id");
alter table "channel_replies" add constraint "channel_replies_channel_id_run_id_unique" unique ("channel_id", "run_id");

create table "channel_events" (
  "id" text not null,
  "channel_id" text not null,
  "incoming" jsonb null,
  "failures" int not null default 0,
  "due_at" timestamptz not null default now(),
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "channel_events_unhandled" on "channel_events" ("channel_id") where incoming is not null;

create table "channel_chats" (
  "channel_id" text not null,
  "member_id" text not null,
  "chat" text not null,
  "name" text not null,
  primary key ("channel_id", "member_id", "chat")
);

create table "automations" (
  "id" text not null,
  "workspace_id" text not null,
  "member_id" text not null,
  "kind" text not null,
  "name" text not null,
  "definition" jsonb not null,
  "from_file" boolean not null default false,
  "conversation_id" text null,
  "in_group" boolean not null default false,
  "next_at" timestamptz(3) null,
  "encrypted_secret" text null,
  "failures" int not null default 0,
  "pause_reason" text null,
  "notice" text null,
  "email_at" timestamptz null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "automations_member_id_index" on "automations" ("member_id");
create index "automations_next_at_index" on "automations" ("next_at");
alter table "automations" add constraint "automations_workspace_id_kind_name_unique" unique ("workspace_id", "kind", "name");

create table "firings" (
  "id" text not null,
  "workspace_id" text not null,
  "automation_id" text not null,
  "member_id" text not null,
  "at" timestamptz(6) not null default clock_timestamp(),
  "key" text null,
  "digest" text null,
  "manual" boolean not null default false,
  "status" text not null,
  "reason" text null,
  "run_id" text null,
  "event_id" text null,
  "event_type" text null,
  "body" text null,
  primary key ("id")
);
create index "firings_run_id_index" on "firings" ("run_id");
create index "firings_automation_id_at_id_index" on "firings" ("automation_id", "at", "id");
create index "firings_waiting" on "firings" ("automation_id", "at") where status = 'waiting';
create index "firings_started" on "firings" ("automation_id") where status = 'started';
alter table "firings" add constraint "firings_automation_id_key_unique" unique ("automation_id", "key");
alter table "firings" add constraint "firings_automation_id_digest_unique" unique ("automation_id", "digest");

create table "audit_entries" (
  "id" text not null,
  "organization_id" text not null,
  "workspace_id" text null,
  "action" text not null,
  "user_id" text null,
  "user_name" text null,
  "target" text null,
  "run_id" text null,
  "details" jsonb not null,
  "created_at" timestamptz not null default now(),
  primary key ("id")
);
create index "audit_entries_workspace_id_id_index" on "audit_entries" ("workspace_id", "id");
create index "audit_entries_organization_id_id_index" on "audit_entries" ("organization_id", "id");

create table "api_keys" (
  "id" text not null,
  "workspace_id" text not null,
  "member_id" text not null,
  "name" text not null,
  "hash" text not null,
  "hint" text not null,
  "scope" text not null,
  "created_at" timestamptz not null default now(),
  "expires_at" timestamptz null,
  "last_used_at" timestamptz null,
  "revoked_at" timestamptz null,
  primary key ("id")
);
create index "api_keys_member_id_index" on "api_keys" ("member_id");
alter table "api_keys" add constraint "api_keys_hash_unique" unique ("hash");

create table "preview_passes" (
  "hash" text not null,
  "form" text not null,
  "preview_id" text not null,
  "member_id" text not null,
  "session_id" text null,
  "key_id" text null,
  "expires_at" timestamptz not null,
  primary key ("hash")
);
create index "preview_passes_preview_id_index" on "preview_passes" ("preview_id");
create index "preview_passes_session_id_index" on "preview_passes" ("session_id");

create table "agent_settings" (
  "workspace_id" text not null,
  "settings" jsonb not null,
  primary key ("workspace_id")
);

create table "workspace_policies" (
  "workspace_id" text not null,
  "policy" jsonb not null,
  primary key ("workspace_id")
);

create table "sandbox_settings" (
  "workspace_id" text not null,
  "settings" jsonb not null,
  primary key ("workspace_id")
);

alter table "model_providers" add constraint "model_providers_organization_id_foreign"
  foreign key ("organization_id") references "organizations" ("id") on delete cascade;

alter table "model_prices" add constraint "model_prices_organization_id_foreign"
  foreign key ("organization_id") references "organizations" ("id") on delete cascade;

alter table "connectors" add constraint "connectors_organization_id_foreign"
  foreign key ("organization_id") references "organizations" ("id") on delete cascade;

alter table "connector_listings" add constraint "connector_listings_connector_id_foreign"
  foreign key ("connector_id") references "connectors" ("id") on delete cascade;

alter table "organization_policies" add constraint "organization_policies_organization_id_foreign"
  foreign key ("organization_id") references "organizations" ("id") on update cascade on delete cascade;

alter table "sign_in_methods" add constraint "sign_in_methods_user_id_foreign"
  foreign key ("user_id") references "users" ("id") on delete cascade;

alter table "sessions" add constraint "sessions_user_id_foreign"
  foreign key ("user_id") references "users" ("id") on delete cascade;

alter table "organization_roles" add constraint "organization_roles_organization_id_foreign"
  foreign key ("organization_id") references "organizations" ("id") on update cascade on delete cascade;
alter table "organization_roles" add constraint "organization_roles_user_id_foreign"
  foreign key ("user_id") references "users" ("id") on update cascade on delete cascade;

alter table "workspaces" add constraint "workspaces_organization_id_foreign"
  foreign key ("organization_id") references "organizations" ("id") on delete cascade;

alter table "web_search_settings" add constraint "web_search_settings_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on update cascade on delete cascade;

alter table "webhooks" add constraint "webhooks_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;

alter table "snapshot_stores" add constraint "snapshot_stores_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;

alter table "snapshot_packs" add constraint "snapshot_packs_store_id_foreign"
  foreign key ("store_id") references "snapshot_stores" ("id") on delete cascade;

alter table "snapshot_blobs" add constraint "snapshot_blobs_pack_id_foreign"
  foreign key ("pack_id") references "snapshot_packs" ("id") on delete cascade;

alter table "skills" add constraint "skills_organization_id_foreign"
  foreign key ("organization_id") references "organizations" ("id") on delete cascade;
alter table "skills" add constraint "skills_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;

alter table "skill_versions" add constraint "skill_versions_skill_id_foreign"
  foreign key ("skill_id") references "skills" ("id") on delete cascade;

alter table "skill_files" add constraint "skill_files_version_id_foreign"
  foreign key ("version_id") references "skill_versions" ("id") on delete cascade;

alter table "skill_switches" add constraint "skill_switches_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on update cascade on delete cascade;
alter table "skill_switches" add constraint "skill_switches_skill_id_foreign"
  foreign key ("skill_id") references "skills" ("id") on update cascade on delete cascade;

alter table "secrets" add constraint "secrets_organization_id_foreign"
  foreign key ("organization_id") references "organizations" ("id") on delete cascade;
alter table "secrets" add constraint "secrets_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;

alter table "sandboxes" add constraint "sandboxes_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;

alter table "snapshots" add constraint "snapshots_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;
alter table "snapshots" add constraint "snapshots_store_id_foreign"
  foreign key ("store_id") references "snapshot_stores" ("id") on delete cascade;
alter table "snapshots" add constraint "snapshots_sandbox_id_foreign"
  foreign key ("sandbox_id") references "sandboxes" ("id") on delete cascade;

alter table "sandbox_changes" add constraint "sandbox_changes_sandbox_id_foreign"
  foreign key ("sandbox_id") references "sandboxes" ("id") on delete cascade;

alter table "previews" add constraint "previews_sandbox_id_foreign"
  foreign key ("sandbox_id") references "sandboxes" ("id") on delete cascade;

alter table "redaction_lists" add constraint "redaction_lists_organization_id_foreign"
  foreign key ("organization_id") references "organizations" ("id") on delete cascade;
alter table "redaction_lists" add constraint "redaction_lists_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;

alter table "personas" add constraint "personas_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;

alter table "network_refusals" add constraint "network_refusals_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;

alter table "network_rules" add constraint "network_rules_organization_id_foreign"
  foreign key ("organization_id") references "organizations" ("id") on delete cascade;
alter table "network_rules" add constraint "network_rules_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;

alter table "network_grants" add constraint "network_grants_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;

alter table "model_routings" add constraint "model_routings_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on update cascade on delete cascade;

alter table "memories" add constraint "memories_organization_id_foreign"
  foreign key ("organization_id") references "organizations" ("id") on delete cascade;
alter table "memories" add constraint "memories_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;
alter table "memories" add constraint "memories_replaces_id_foreign"
  foreign key ("replaces_id") references "memories" ("id") on delete cascade;

alter table "memory_versions" add constraint "memory_versions_memory_id_foreign"
  foreign key ("memory_id") references "memories" ("id") on delete cascade;

alter table "members" add constraint "members_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;
alter table "members" add constraint "members_user_id_foreign"
  foreign key ("user_id") references "users" ("id");

alter table "uploads" add constraint "uploads_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;
alter table "uploads" add constraint "uploads_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on delete cascade;

alter table "topics" add constraint "topics_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;
alter table "topics" add constraint "topics_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on delete cascade;

alter table "topic_participants" add constraint "topic_participants_topic_id_foreign"
  foreign key ("topic_id") references "topics" ("id") on update cascade on delete cascade;
alter table "topic_participants" add constraint "topic_participants_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on update cascade on delete cascade;

alter table "terminals" add constraint "terminals_sandbox_id_foreign"
  foreign key ("sandbox_id") references "sandboxes" ("id") on delete cascade;
alter table "terminals" add constraint "terminals_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on delete cascade;

alter table "sign_in_links" add constraint "sign_in_links_user_id_foreign"
  foreign key ("user_id") references "users" ("id") on delete cascade;
alter table "sign_in_links" add constraint "sign_in_links_issued_by_foreign"
  foreign key ("issued_by") references "members" ("id") on delete cascade;

alter table "sandbox_operations" add constraint "sandbox_operations_sandbox_id_foreign"
  foreign key ("sandbox_id") references "sandboxes" ("id") on delete cascade;
alter table "sandbox_operations" add constraint "sandbox_operations_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on delete cascade;

alter table "manual_changes" add constraint "manual_changes_sandbox_id_foreign"
  foreign key ("sandbox_id") references "sandboxes" ("id") on delete cascade;
alter table "manual_changes" add constraint "manual_changes_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on delete cascade;

alter table "git_accounts" add constraint "git_accounts_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on delete cascade;
alter table "git_accounts" add constraint "git_accounts_secret_id_foreign"
  foreign key ("secret_id") references "secrets" ("id") on delete cascade;

alter table "connector_authorizations" add constraint "connector_authorizations_connector_id_foreign"
  foreign key ("connector_id") references "connectors" ("id") on delete cascade;
alter table "connector_authorizations" add constraint "connector_authorizations_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on delete cascade;

alter table "learning_opt_outs" add constraint "learning_opt_outs_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;

alter table "invitations" add constraint "invitations_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;
alter table "invitations" add constraint "invitations_invited_by_foreign"
  foreign key ("invited_by") references "members" ("id") on delete cascade;

alter table "enabled_connectors" add constraint "enabled_connectors_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;
alter table "enabled_connectors" add constraint "enabled_connectors_connector_id_foreign"
  foreign key ("connector_id") references "connectors" ("id") on delete cascade;

alter table "documents" add constraint "documents_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;
alter table "documents" add constraint "documents_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on delete cascade;

alter table "conversations" add constraint "conversations_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;
alter table "conversations" add constraint "conversations_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on delete cascade;
alter table "conversations" add constraint "conversations_topic_id_foreign"
  foreign key ("topic_id") references "topics" ("id") on delete set null;
alter table "conversations" add constraint "conversations_root_id_foreign"
  foreign key ("root_id") references "conversations" ("id") on delete cascade;

alter table "webhook_deliveries" add constraint "webhook_deliveries_webhook_id_foreign"
  foreign key ("webhook_id") references "webhooks" ("id") on delete cascade;
alter table "webhook_deliveries" add constraint "webhook_deliveries_conversation_id_foreign"
  foreign key ("conversation_id") references "conversations" ("id") on delete cascade;

alter table "shares" add constraint "shares_conversation_id_foreign"
  foreign key ("conversation_id") references "conversations" ("id") on delete cascade;
alter table "shares" add constraint "shares_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on delete cascade;

alter table "runs" add constraint "runs_conversation_id_foreign"
  foreign key ("conversation_id") references "conversations" ("id") on delete cascade;
alter table "runs" add constraint "runs_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on delete cascade;

alter table "start_receipts" add constraint "start_receipts_run_id_foreign"
  foreign key ("run_id") references "runs" ("id") on delete cascade;

alter table "run_setups" add constraint "run_setups_run_id_foreign"
  foreign key ("run_id") references "runs" ("id") on update cascade on delete cascade;

alter table "open_calls" add constraint "open_calls_run_id_foreign"
  foreign key ("run_id") references "runs" ("id") on delete cascade;

alter table "inbox" add constraint "inbox_run_id_foreign"
  foreign key ("run_id") references "runs" ("id") on delete cascade;

alter table "passages" add constraint "passages_memory_id_foreign"
  foreign key ("memory_id") references "memories" ("id") on delete cascade;
alter table "passages" add constraint "passages_document_id_foreign"
  foreign key ("document_id") references "documents" ("id") on delete cascade;
alter table "passages" add constraint "passages_conversation_id_foreign"
  foreign key ("conversation_id") references "conversations" ("id") on delete cascade;

alter table "postings" add constraint "postings_passage_id_foreign"
  foreign key ("passage_id") references "passages" ("id") on delete cascade;

alter table "embeddings" add constraint "embeddings_passage_id_foreign"
  foreign key ("passage_id") references "passages" ("id") on update cascade on delete cascade;

alter table "participants" add constraint "participants_conversation_id_foreign"
  foreign key ("conversation_id") references "conversations" ("id") on update cascade on delete cascade;
alter table "participants" add constraint "participants_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on update cascade on delete cascade;

alter table "messages" add constraint "messages_conversation_id_foreign"
  foreign key ("conversation_id") references "conversations" ("id") on delete cascade;

alter table "langgraph_threads" add constraint "langgraph_threads_conversation_id_foreign"
  foreign key ("conversation_id") references "conversations" ("id") on update cascade on delete cascade;

alter table "langgraph_runs" add constraint "langgraph_runs_conversation_id_foreign"
  foreign key ("conversation_id") references "conversations" ("id") on delete cascade;

alter table "events" add constraint "events_conversation_id_foreign"
  foreign key ("conversation_id") references "conversations" ("id") on delete cascade;

alter table "deltas" add constraint "deltas_conversation_id_foreign"
  foreign key ("conversation_id") references "conversations" ("id") on delete cascade;

alter table "conversation_marks" add constraint "conversation_marks_conversation_id_foreign"
  foreign key ("conversation_id") references "conversations" ("id") on update cascade on delete cascade;
alter table "conversation_marks" add constraint "conversation_marks_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on update cascade on delete cascade;

alter table "connector_sessions" add constraint "connector_sessions_connector_id_foreign"
  foreign key ("connector_id") references "connectors" ("id") on delete cascade;
alter table "connector_sessions" add constraint "connector_sessions_conversation_id_foreign"
  foreign key ("conversation_id") references "conversations" ("id") on delete cascade;

alter table "artifacts" add constraint "artifacts_conversation_id_foreign"
  foreign key ("conversation_id") references "conversations" ("id") on delete cascade;

alter table "approvals" add constraint "approvals_conversation_id_foreign"
  foreign key ("conversation_id") references "conversations" ("id") on delete cascade;

alter table "connector_waits" add constraint "connector_waits_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;
alter table "connector_waits" add constraint "connector_waits_connector_id_foreign"
  foreign key ("connector_id") references "connectors" ("id") on delete cascade;

alter table "connector_grants" add constraint "connector_grants_connector_id_foreign"
  foreign key ("connector_id") references "connectors" ("id") on delete cascade;
alter table "connector_grants" add constraint "connector_grants_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;

alter table "connector_checks" add constraint "connector_checks_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;
alter table "connector_checks" add constraint "connector_checks_connector_id_foreign"
  foreign key ("connector_id") references "connectors" ("id") on delete cascade;

alter table "channels" add constraint "channels_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;

alter table "channel_posts" add constraint "channel_posts_channel_id_foreign"
  foreign key ("channel_id") references "channels" ("id") on delete cascade;

alter table "channel_link_codes" add constraint "channel_link_codes_channel_id_foreign"
  foreign key ("channel_id") references "channels" ("id") on update cascade on delete cascade;
alter table "channel_link_codes" add constraint "channel_link_codes_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on update cascade on delete cascade;

alter table "channel_links" add constraint "channel_links_channel_id_foreign"
  foreign key ("channel_id") references "channels" ("id") on delete cascade;
alter table "channel_links" add constraint "channel_links_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on delete cascade;

alter table "channel_threads" add constraint "channel_threads_channel_id_foreign"
  foreign key ("channel_id") references "channels" ("id") on delete cascade;
alter table "channel_threads" add constraint "channel_threads_link_id_foreign"
  foreign key ("link_id") references "channel_links" ("id") on delete cascade;
alter table "channel_threads" add constraint "channel_threads_conversation_id_foreign"
  foreign key ("conversation_id") references "conversations" ("id") on delete cascade;

alter table "channel_results" add constraint "channel_results_channel_id_foreign"
  foreign key ("channel_id") references "channels" ("id") on delete cascade;
alter table "channel_results" add constraint "channel_results_link_id_foreign"
  foreign key ("link_id") references "channel_links" ("id") on delete cascade;
alter table "channel_results" add constraint "channel_results_conversation_id_foreign"
  foreign key ("conversation_id") references "conversations" ("id") on delete cascade;

alter table "channel_replies" add constraint "channel_replies_channel_id_foreign"
  foreign key ("channel_id") references "channels" ("id") on delete cascade;
alter table "channel_replies" add constraint "channel_replies_link_id_foreign"
  foreign key ("link_id") references "channel_links" ("id") on delete cascade;
alter table "channel_replies" add constraint "channel_replies_conversation_id_foreign"
  foreign key ("conversation_id") references "conversations" ("id") on delete cascade;

alter table "channel_events" add constraint "channel_events_channel_id_foreign"
  foreign key ("channel_id") references "channels" ("id") on delete cascade;

alter table "channel_chats" add constraint "channel_chats_channel_id_foreign"
  foreign key ("channel_id") references "channels" ("id") on delete cascade;
alter table "channel_chats" add constraint "channel_chats_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on delete cascade;

alter table "automations" add constraint "automations_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;
alter table "automations" add constraint "automations_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on delete cascade;

alter table "firings" add constraint "firings_automation_id_foreign"
  foreign key ("automation_id") references "automations" ("id") on delete cascade;

alter table "audit_entries" add constraint "audit_entries_organization_id_foreign"
  foreign key ("organization_id") references "organizations" ("id") on delete cascade;
alter table "audit_entries" add constraint "audit_entries_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;
create or replace function "audit_entries_append_only_fn"() returns trigger as $$ begin if tg_op = 'DELETE' and (not exists (select from organizations where id = old.organization_id) or (old.workspace_id is not null and not exists (select from workspaces where id = old.workspace_id))) then return old; end if; raise exception 'The audit log is append-only.'; end; $$ language plpgsql;
create trigger "append_only" BEFORE UPDATE OR DELETE on "audit_entries" for each ROW execute function "audit_entries_append_only_fn"();

alter table "api_keys" add constraint "api_keys_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;
alter table "api_keys" add constraint "api_keys_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on delete cascade;

alter table "preview_passes" add constraint "preview_passes_preview_id_foreign"
  foreign key ("preview_id") references "previews" ("id") on delete cascade;
alter table "preview_passes" add constraint "preview_passes_member_id_foreign"
  foreign key ("member_id") references "members" ("id") on delete cascade;
alter table "preview_passes" add constraint "preview_passes_session_id_foreign"
  foreign key ("session_id") references "sessions" ("id") on delete cascade;
alter table "preview_passes" add constraint "preview_passes_key_id_foreign"
  foreign key ("key_id") references "api_keys" ("id") on delete cascade;

alter table "agent_settings" add constraint "agent_settings_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on update cascade on delete cascade;

alter table "workspace_policies" add constraint "workspace_policies_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on update cascade on delete cascade;

alter table "sandbox_settings" add constraint "sandbox_settings_workspace_id_foreign"
  foreign key ("workspace_id") references "workspaces" ("id") on update cascade on delete cascade;
`;
