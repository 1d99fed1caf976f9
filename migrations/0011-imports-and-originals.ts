import { Migration } from '@mikro-orm/migrations';

export class ImportsAndOriginals extends Migration {
  override up(): void {
    this.addSql(CHANGES);
  }
}

const CHANGES = `
create table "originals" ("id" text not null, "workspace_id" text not null, "name" text not null, "bytes" int null, "sha256" text null, "created_at" timestamptz not null default now(), primary key ("id"));

create table "imported_files" ("id" text not null, "import_id" text not null, "workspace_id" text not null, "member_id" text not null, "name" text not null, "renamed" boolean not null default false, "original_id" text null, "bytes" int not null default 0, "depth" int not null default 0, "if_taken" text null, "status" text not null default 'waiting', "progress" real null, "detail" text null, "faults" int not null default 0, "document_id" text null, "version" int null, "queued_at" timestamptz not null default now(), primary key ("id"));
create index "imported_files_import_id_index" on "imported_files" ("import_id");
create index "imported_files_member_id_index" on "imported_files" ("member_id");
create index "imported_files_original_id_index" on "imported_files" ("original_id");
create index "imported_files_open" on "imported_files" ("member_id", "import_id" desc, "queued_at") where status in ('waiting', 'reading');

alter table "documents" add "parts" jsonb not null default '[]', add "notes" jsonb not null default '[]', add "original_id" text null;
alter table "documents" add constraint "documents_original_id_foreign" foreign key ("original_id") references "originals" ("id") on delete set null;
create index "documents_original_id_index" on "documents" ("original_id");

alter table "document_versions" add "parts" jsonb not null default '[]', add "notes" jsonb not null default '[]', add "original_id" text null;
alter table "document_versions" add constraint "document_versions_original_id_foreign" foreign key ("original_id") references "originals" ("id") on delete set null;
create index "document_versions_original_id_index" on "document_versions" ("original_id");

drop index "passages_embedded_with_kind_index";
alter table "passages" add "place" jsonb null;
create index "passages_embedded_with_shelf_index" on "passages" ("embedded_with", "shelf");

alter table "originals" add constraint "originals_workspace_id_foreign" foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;

alter table "imported_files" add constraint "imported_files_workspace_id_foreign" foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;
alter table "imported_files" add constraint "imported_files_member_id_foreign" foreign key ("member_id") references "members" ("id") on delete cascade;
alter table "imported_files" add constraint "imported_files_original_id_foreign" foreign key ("original_id") references "originals" ("id") on delete set null;
create or replace function "imported_files_wake_chores_fn"() returns trigger as $$ begin if tg_op <> 'UPDATE' or old.status is distinct from new.status then perform pg_notify('perdure_changes', 'importedFiles'); end if; return null; end; $$ language plpgsql;
create trigger "wake_chores" AFTER INSERT OR UPDATE OR DELETE on "imported_files" for each ROW execute function "imported_files_wake_chores_fn"();
`;
