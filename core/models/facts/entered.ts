import type { WithSeen } from '../../../contracts/common.ts';
import type { ChangeModelFacts, ModelFacts } from '../../../contracts/model-facts.ts';
import { ProviderModel } from '../../../contracts/models.ts';
import { recordAudit } from '../../audit/record.ts';
import { jsonb, updateRow, type Database } from '../../platform/database.ts';
import { Refusal } from '../../platform/errors.ts';
import { refuseStaleChange } from '../../platform/stale-saves.ts';
import { requireOrganizationAdmin, type Actor } from '../../tenancy/actor.ts';
import { listPrices } from '../../usage/prices.ts';
import { allOffers, findOffer, INSTALLATION, loadCatalog, type Offer } from '../catalog.ts';
import type { FactFinder } from './finder.ts';

// What people see of the facts, and what admins enter over them.

export async function listFacts(db: Database, finder: FactFinder, actor: Actor): Promise<ModelFacts[]> {
  return describe(db, finder, actor, allOffers(await loadCatalog(db, actor.workspaceId)));
}

async function describe(db: Database, finder: FactFinder, actor: Actor, offers: Offer[]): Promise<ModelFacts[]> {
  const prices = new Map((await listPrices(db, actor)).map(({ model, ...rates }) => [model, rates]));
  return Promise.all(
    offers.map(async (offer): Promise<ModelFacts> => {
      const { model, facts } = await finder.of(offer);
      const set = prices.get(model);
      return { model, editable: !!offer.stored, ...facts, price: set ? { value: set, source: 'admin' } : facts.price };
    }),
  );
}

/** It applies from the next call of every run. */
export async function changeFacts(
  db: Database,
  finder: FactFinder,
  actor: Actor,
  { model: ref, seen, ...changes }: WithSeen<ChangeModelFacts>,
): Promise<ModelFacts> {
  requireOrganizationAdmin(actor, 'change what is known of its models');
  if (ref.split('/')[0] === INSTALLATION) {
    const settings =
      'PERDURE_CONTEXT_TOKENS, PERDURE_MAX_OUTPUT_TOKENS, PERDURE_MODEL_ABILITIES or PERDURE_MODEL_SMALL';
    throw new Refusal('invalid', `${ref} is the model of the installation's settings. Set ${settings} there.`);
  }
  const changed = await db.transaction().execute(async (tx): Promise<Offer> => {
    const ours = tx.selectFrom('modelProviders').select('id').where('organizationId', '=', actor.organizationId);
    await ours.orderBy('id').forUpdate().execute();
    const offer = findOffer(allOffers(await loadCatalog(tx, actor.workspaceId)), ref);
    if (!offer?.stored) throw new Refusal('not_found', `There is no model ${ref}. \`perdure models\` lists them.`);
    const { provider, model: before } = offer.stored;
    const nothing = Object.fromEntries(Object.keys(changes).map((fact) => [fact, null]));
    refuseStaleChange(seen, { ...nothing, ...before }, changes);
    const kept = Object.entries({ ...before, ...changes }).filter(([, value]) => value !== null);
    const model = ProviderModel.parse(Object.fromEntries(kept));
    const models = provider.models.map((one) => (one === before ? model : one));
    await updateRow(tx, 'modelProviders', provider.id, { models: jsonb(models) });
    const details = { name: provider.name, models: [model] };
    await recordAudit(tx, { ...actor, workspaceId: null, action: 'provider.changed', target: provider.id, details });
    return { ...offer, stored: { provider, model } };
  });
  const [facts] = await describe(db, finder, actor, [changed]);
  return facts as ModelFacts;
}
