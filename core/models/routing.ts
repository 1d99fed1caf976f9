import { existsSync } from 'node:fs';
import type { ModelInForce, ModelRouting, OfferedModel } from '../../contracts/models.ts';
import type { Config } from '../platform/config.ts';
import type { Database } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import type { Actor } from '../tenancy/actor.ts';
import { allOffers, allowedOffers, chainFor, findOffer, INSTALLATION, loadCatalog, type Catalog } from './catalog.ts';
import { modelSource } from './embedded/source.ts';
import { providerIn } from './environment.ts';
import type { FactFinder } from './facts/finder.ts';

export async function checkRouting(db: Database, { workspaceId }: Actor, routing: ModelRouting): Promise<void> {
  const catalog = { ...(await loadCatalog(db, workspaceId)), routing };
  if (allowedOffers(catalog).length === 0) {
    const all = allOffers(catalog).map(({ ref }) => ref);
    throw new Refusal('invalid', `\`allowed\` matches no model. The models are ${all.join(', ')}.`);
  }
  const { helper, summary, title, memory, fallbacks = [] } = routing;
  assertOffered(catalog, [routing.default, helper, summary, title, memory, ...fallbacks]);
}

export async function assertUsable(db: Database, actor: Actor, refs: (string | undefined)[]): Promise<void> {
  if (refs.some(Boolean)) assertOffered(await loadCatalog(db, actor.workspaceId), refs);
}

function assertOffered(catalog: Catalog, refs: (string | undefined)[]): void {
  const offers = allowedOffers(catalog);
  const unknown = refs.find((ref) => ref && !findOffer(offers, ref));
  if (!unknown) return;
  const usable = offers.map(({ ref }) => ref).join(', ');
  throw new Refusal('invalid', `This workspace has no model "${unknown}" that it may use. It may use ${usable}.`);
}

export async function listModels(db: Database, { workspaceId }: Actor): Promise<OfferedModel[]> {
  const catalog = await loadCatalog(db, workspaceId);
  const [chosen] = chainFor(catalog, []);
  const allowed = new Set(allowedOffers(catalog).map(({ ref }) => ref));
  return allOffers(catalog).map(({ ref }) => ({
    model: ref,
    isDefault: ref === chosen?.ref,
    allowed: allowed.has(ref),
  }));
}

export async function describeModelInForce(
  { db, config }: Pick<Services, 'db' | 'config'>,
  actor: Actor,
  finder: () => Promise<FactFinder>,
): Promise<ModelInForce> {
  const stored = chainFor(await loadCatalog(db, actor.workspaceId), [])[0]?.stored;
  if (stored) {
    const [{ name: provider, baseUrl }, { name: model }] = [stored.provider, stored.model];
    const { host } = new URL(baseUrl);
    return {
      source: 'stored',
      provider,
      model,
      host,
      downloadSize: null,
      description: `${provider}/${model} at ${host}`,
    };
  }
  const installed = installedModel(config);
  // Where the settings name only a server, that is asked.
  installed.model ??= (await (await finder()).of({ ref: INSTALLATION })).model.slice(INSTALLATION.length + 1) || null;
  const brief = `${installed.model ?? 'the model served'}${installed.host ? ` at ${installed.host}` : ', embedded'}`;
  // The whole line tells of the host's settings and files.
  const description = actor.operator ? (await import('./index.ts')).describeModel(config, installed.model) : brief;
  return { ...installed, provider: null, description };
}

function installedModel(config: Config): Omit<ModelInForce, 'provider' | 'description'> {
  const given = providerIn(config);
  if (given) {
    return { source: 'environment', model: given.model ?? null, host: new URL(given.baseUrl).host, downloadSize: null };
  }
  const { name, path, size } = modelSource(config);
  return { source: 'embedded', model: name, host: null, downloadSize: existsSync(path) ? null : (size ?? null) };
}
