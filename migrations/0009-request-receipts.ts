import { Migration } from '@mikro-orm/migrations';

export class RequestReceipts extends Migration {
  override up(): void {
    this.addSql(CHANGES);
  }
}

const CHANGES = `
create table "request_receipts" ("id" text not null, "workspace_id" text not null, "sealed_receipt" text not null, "expires_at" timestamptz not null, primary key ("id"));

alter table "request_receipts" add constraint "request_receipts_workspace_id_foreign" foreign key ("workspace_id") references "workspaces" ("id") on delete cascade;
`;
