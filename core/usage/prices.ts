import { sql } from 'kysely';
import type { WithSeen } from '../../contracts/common.ts';
import type { Price } from '../../contracts/usage.ts';
import { recordAudit } from '../audit/record.ts';
import type { Database } from '../platform/database.ts';
import { notFound } from '../platform/errors.ts';
import { lockByName } from '../platform/locks.ts';
import { refuseStaleSave } from '../platform/stale-saves.ts';
import { requireOrganizationAdmin, type Actor } from '../tenancy/actor.ts';
import { addToSums, COST } from './record.ts';

export function listPrices(db: Database, { organizationId }: Actor): Promise<Price[]> {
  return db
    .selectFrom('modelPrices')
    .select(['model', 'input', 'cached', 'cacheWrite', 'output'])
    .where('organizationId', '=', organizationId)
    .orderBy('model')
    .execute();
}

/** It also prices the model's calls whose cost was unknown. Those that have a cost keep it. */
export function setPrice(db: Database, actor: Actor, price: WithSeen<Price>): Promise<Price> {
  requireOrganizationAdmin(actor, 'set prices');
  const { organizationId } = actor;
  const { model, input, output, cached = null, cacheWrite = null } = price;
  const rates = { input, cached, cacheWrite, output };
  return db.transaction().execute(async (tx) => {
    await lockByName(tx, `price ${organizationId} ${model}`);
    const current = (await listPrices(tx, actor)).find((one) => one.model === model);
    refuseStaleSave(price.seen, current, { model, ...rates });
    await tx
      .insertInto('modelPrices')
      .values({ organizationId, model, ...rates })
      .onConflict((conflict) => conflict.columns(['organizationId', 'model']).doUpdateSet(rates))
      .execute();
    await sql`
      with changes as (
        update usage_records used set dollars = ${COST}
        from model_prices price
        where price.organization_id = ${organizationId} and price.model = ${model}
          and used.organization_id = price.organization_id and used.model = price.model and used.dollars is null
        returning used.organization_id, workspace_id, member_id, run_id, used.model, created_at, dollars,
          0 as calls, 0 as input_tokens, 0 as cached_tokens, 0 as output_tokens, -1 as unpriced_calls
      ), ${addToSums(REPRICING_SHARD)}
    `.execute(tx);
    await recordAudit(tx, { ...actor, workspaceId: null, action: 'price.set', target: model, details: rates });
    return { model, ...rates };
  });
}

/** No run writes to it, so none waits for a long repricing. */
const REPRICING_SHARD = sql`-1::smallint`;

export function removePrice(db: Database, actor: Actor, model: string): Promise<void> {
  requireOrganizationAdmin(actor, 'set prices');
  return db.transaction().execute(async (tx) => {
    await tx
      .deleteFrom('modelPrices')
      .where((eb) => eb.and({ organizationId: actor.organizationId, model }))
      .returning('model')
      .executeTakeFirstOrThrow(() => notFound('price for', model));
    await recordAudit(tx, { ...actor, workspaceId: null, action: 'price.removed', target: model });
  });
}
