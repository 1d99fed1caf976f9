import { sql } from 'kysely';
import type { Database } from '../platform/database.ts';
import { BUDGETS } from './budgets.ts';

/** For a model with no published price: whether a budget in dollars applies, and no admin has priced it either. */
export async function wouldEscapeBudget(db: Database, workspaceId: string, model: string): Promise<boolean> {
  const { rows } = await sql`
    select from workspaces where id = ${workspaceId}
      and exists (select from ${BUDGETS} budgets where unit = 'dollars' and owner_id in (workspaces.id, organization_id))
      and not exists (
        select from model_prices price where price.organization_id = workspaces.organization_id and model = ${model}
      )
  `.execute(db);
  return rows.length > 0;
}
