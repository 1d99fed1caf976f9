import { Migration } from '@mikro-orm/migrations';

export class CallsThatDelegate extends Migration {
  override up(): void {
    this.addSql(CHANGES);
  }
}

const CHANGES = `
alter table "open_calls" add "delegates" boolean not null default false;
update "open_calls" set "delegates" = true where "name" = 'delegate';
`;
