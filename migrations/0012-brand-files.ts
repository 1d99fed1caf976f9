import { Migration } from '@mikro-orm/migrations';

export class BrandFiles extends Migration {
  override up(): void {
    this.addSql(CHANGES);
  }
}

const CHANGES = `
create table "brand_files" ("workspace_id" text not null, "kind" text not null, "digest" text not null, "content" bytea not null, "uploaded_at" timestamptz not null, primary key ("workspace_id", "kind", "digest"));

alter table "brand_files" add constraint "brand_files_workspace_id_foreign" foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;
`;
