import { sql } from 'kysely';
import type { ModelRouting, ProviderModel } from '../../contracts/models.ts';
import type { Database, Row } from '../platform/database.ts';
import { matchesWildcard } from '../policy/wildcard.ts';
import { chosenSetting } from '../tenancy/settings.ts';

/** The provider that stands for the installation's settings, or for the embedded model. */
export const INSTALLATION = 'default';

export type StoredProvider = Omit<Row<'modelProviders'>, 'organizationId' | 'createdAt'>;

/** What a workspace could use, and what it has chosen. */
export interface Catalog {
  organizationId: string;
  routing: ModelRouting;
  /** The stored model that the organization has chosen, as `provider/model`. */
  organizationDefault: string | null;
  /** Oldest first. */
  providers: StoredProvider[];
}

export interface Offer {
  ref: string;
  /** Missing for the installation's. */
  stored?: { provider: StoredProvider; model: ProviderModel };
}

export async function loadCatalog(db: Database, workspaceId: string): Promise<Catalog> {
  const providers = sql<StoredProvider[]>`(
    select coalesce(jsonb_agg(jsonb_build_object(
      'id', id, 'name', name, 'format', format, 'baseUrl', base_url, 'cloud', cloud, 'models', models,
      'maxRequests', max_requests, 'encryptedKey', encrypted_key
    ) order by id), '[]') from model_providers where organization_id = workspaces.organization_id
  )`;
  const chosen = sql<string | null>`(
    select name || '/' || model from default_models join model_providers on model_providers.id = provider_id
    where default_models.organization_id = workspaces.organization_id
  )`;
  const routing = sql<ModelRouting>`coalesce(${chosenSetting('models', 'workspaces.id')}, '{}')`;
  return db
    .selectFrom('workspaces')
    .select(['organizationId', routing.as('routing'), providers.as('providers')])
    .select(chosen.as('organizationDefault'))
    .where('workspaces.id', '=', workspaceId)
    .executeTakeFirstOrThrow();
}

export function allOffers({ providers }: Catalog): Offer[] {
  const stored = providers.flatMap((provider) =>
    provider.models.map((model) => ({ ref: `${provider.name}/${model.name}`, stored: { provider, model } })),
  );
  return [...stored, { ref: INSTALLATION }];
}

export function allowedOffers(catalog: Catalog): Offer[] {
  const { allowed = ['*'] } = catalog.routing;
  return allOffers(catalog).filter(({ ref }) => allowed.some((pattern) => matchesWildcard(pattern, ref)));
}

export function findOffer(offers: Offer[], ref: string | undefined): Offer | undefined {
  return offers.find((offer) => offer.ref === ref || (offer.stored && offer.stored.provider.name === ref));
}

/** The first wish that can be met, and then the fallbacks. A model that was removed or forbidden is passed over. */
export function chainFor(catalog: Catalog, wishes: (string | undefined)[]): Offer[] {
  const offers = allowedOffers(catalog);
  const existing = (refs: (string | undefined)[]): Offer[] => refs.flatMap((ref) => findOffer(offers, ref) ?? []);
  const chosen = [...wishes, catalog.routing.default, catalog.organizationDefault ?? undefined, INSTALLATION];
  // A stored model that nobody chose serves only a workspace whose `allowed` leaves nothing else.
  const [first] = [...existing(chosen), ...offers];
  return first ? [...new Set([first, ...existing(catalog.routing.fallbacks ?? [])])] : [];
}
