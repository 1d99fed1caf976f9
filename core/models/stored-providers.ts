import type { WithSeen } from '../../contracts/common.ts';
import type {
  AddedModelProvider,
  AddModelProvider,
  ChangeModelProvider,
  ModelProvider,
  ProviderAddress,
  ProviderModel,
  ProviderTrial,
} from '../../contracts/models.ts';
import { recordAudit } from '../audit/record.ts';
import { jsonb, updateRow, type Database, type Row } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import type { Services } from '../platform/services.ts';
import { refuseStaleChange } from '../platform/stale-saves.ts';
import { requireOrganizationAdmin, type Actor } from '../tenancy/actor.ts';
import { INSTALLATION } from './catalog.ts';
import { assertCredentialsFit, cloudAddress, formatOn } from './clouds/settings.ts';
import { addressOf, encryptCredentials } from './connect.ts';
import { setDefaultModel } from './default-model.ts';
import { formatAt, presetAt, presetNamed } from './presets.ts';
import { callsTool, discover, firstModel } from './trial/first-call.ts';

type Deps = Pick<Services, 'db' | 'config' | 'log'>;
type ProviderRow = Row<'modelProviders'> & { defaultModel: string | null };

const ACTION = 'manage its model providers';

export async function listProviders(db: Database, actor: Actor): Promise<ModelProvider[]> {
  requireOrganizationAdmin(actor, ACTION);
  return (await selectProviders(db, actor).orderBy('id').execute()).map(toProvider);
}

export async function addProvider(deps: Deps, actor: Actor, request: AddModelProvider): Promise<AddedModelProvider> {
  const taken = [INSTALLATION, ...(await listProviders(deps.db, actor)).map(({ name }) => name)];
  const address = addressIn(request);
  const { baseUrl, cloud } = address;
  const preset = cloud ? presetNamed(cloud.name) : presetAt(baseUrl);
  const { username, password, host, hostname } = new URL(baseUrl);
  if (username || password) {
    throw new Refusal('invalid', 'The address is stored as plain text, so it cannot hold a password. Give a key.');
  }
  const { maxRequests = null, name = nameFor(preset?.name, hostname, taken) } = request;
  const conflict = new Refusal('conflict', `The name "${name}" is taken. Choose another for this provider.`);
  if (taken.includes(name)) throw conflict;
  const { name: modelName, price } = await firstModel(deps, address, request.model ?? preset?.model);
  // What is stored with it counts as an admin's, so what the server lists is not.
  const model = { name: modelName };
  const calledTool = await callsTool(deps, actor, { ...address, name }, { ...model, price });

  const id = newId('prv');
  const format = cloud ? formatOn(cloud, model.name) : (address.format ?? 'chat');
  const encryptedKey = encryptCredentials(deps, id, address);
  const { organizationId } = actor;
  const values = { id, organizationId, name, format, baseUrl, maxRequests, encryptedKey };
  return deps.db.transaction().execute(async (tx) => {
    await tx
      .insertInto('modelProviders')
      .values({ ...values, cloud: cloud ? jsonb(cloud) : null, models: jsonb([model]) })
      .onConflict((same) => same.doNothing())
      .returning('id')
      .executeTakeFirstOrThrow(() => conflict);
    const details = { name, host, model: model.name };
    await recordAudit(tx, { ...actor, workspaceId: null, action: 'provider.added', target: id, details });
    if (request.use) await setDefaultModel(tx, actor, name);
    return { ...toProvider(await getProvider(tx, actor, id)), calledTool };
  });
}

function addressIn(request: AddModelProvider): ProviderAddress {
  const { baseUrl, format, cloud, apiKey } = request;
  if (cloud) return cloudAddress(request, cloud);
  if (!baseUrl) throw new Refusal('invalid', "Give the provider's address in `baseUrl`, or name its `cloud`.");
  assertCredentialsFit(request);
  return { baseUrl, format: format ?? formatAt(baseUrl), apiKey };
}

export async function changeProvider(
  deps: Deps,
  actor: Actor,
  id: string,
  { seen, ...changes }: WithSeen<ChangeModelProvider>,
): Promise<ModelProvider> {
  const before = await getProvider(deps.db, actor, id);
  const { models: listed, maxRequests: limit, ...credentials } = changes;
  const twice = listed?.find(({ name }, index) => listed.findIndex((other) => other.name === name) < index);
  if (twice) throw new Refusal('invalid', `The model ${twice.name} is listed twice.`);
  const [first] = (listed ?? before.models) as [ProviderModel];
  const { name, baseUrl, format } = before;
  const address = { baseUrl, format, cloud: before.cloud ?? undefined, ...credentials };
  const keyChanged = Object.values(credentials).some((secret) => secret !== undefined);
  if (keyChanged) {
    assertCredentialsFit(address);
    await callsTool(deps, actor, { ...address, name }, first);
  }
  const key = keyChanged && { encryptedKey: encryptCredentials(deps, id, address) };
  return deps.db.transaction().execute(async (tx) => {
    // Read again: the key's test takes long, and what is not given stays as someone may have left it since.
    await tx.selectFrom('modelProviders').select('id').where('id', '=', id).forUpdate().execute();
    const current = await getProvider(tx, actor, id);
    refuseStaleChange(seen, current, { models: listed, maxRequests: limit });
    const { models = current.models, maxRequests = current.maxRequests } = changes;
    await updateRow(tx, 'modelProviders', id, { models: jsonb(models), maxRequests, ...key });
    // Whoever takes the default off the list has put another model of this provider in its place.
    await tx
      .updateTable('defaultModels')
      .set({ model: models[0]?.name })
      .where('providerId', '=', id)
      .where(
        'model',
        'not in',
        models.map((model) => model.name),
      )
      .execute();
    const details = { name, models, maxRequests, keyChanged };
    await recordAudit(tx, { ...actor, workspaceId: null, action: 'provider.changed', target: id, details });
    return toProvider(await getProvider(tx, actor, id));
  });
}

export async function removeProvider(db: Database, actor: Actor, id: string): Promise<void> {
  const { name } = await getProvider(db, actor, id);
  await db.transaction().execute(async (tx) => {
    await tx.deleteFrom('modelProviders').where('id', '=', id).execute();
    await recordAudit(tx, { ...actor, workspaceId: null, action: 'provider.removed', target: id, details: { name } });
  });
}

/** The id `default` stands for the installation's model. */
export async function testProvider(deps: Deps, actor: Actor, id: string, named?: string): Promise<ProviderTrial> {
  requireOrganizationAdmin(actor, ACTION);
  const { runTrial } = await import('./trial/run-trial.ts');
  if (id === INSTALLATION) {
    // Its key is the operator's, who has chosen what it may be spent on.
    if (named)
      throw new Refusal('invalid', "The installation's provider is tried with the model of its settings only.");
    return runTrial(deps, actor, { ref: INSTALLATION });
  }
  const provider = await getProvider(deps.db, actor, id);
  const model = provider.models.find(({ name }) => name === (named ?? name)) ?? { name: named ?? '' };
  return runTrial(deps, actor, { ref: `${provider.name}/${model.name}`, stored: { provider, model } });
}

export async function discoverModels(deps: Deps, actor: Actor, id: string): Promise<ProviderModel[]> {
  return discover(deps, addressOf(deps, await getProvider(deps.db, actor, id)));
}

function getProvider(db: Database, actor: Actor, id: string): Promise<ProviderRow> {
  requireOrganizationAdmin(actor, ACTION);
  return selectProviders(db, actor)
    .where('id', '=', id)
    .executeTakeFirstOrThrow(() => notFound('model provider', id));
}

function selectProviders(db: Database, { organizationId }: Actor) {
  return db
    .selectFrom('modelProviders')
    .leftJoin('defaultModels', 'defaultModels.providerId', 'modelProviders.id')
    .selectAll('modelProviders')
    .select('defaultModels.model as defaultModel')
    .where('modelProviders.organizationId', '=', organizationId);
}

function nameFor(preset: string | undefined, hostname: string, taken: string[]): string {
  const stem = preset ?? /([a-z][a-z0-9-]{0,30})\.[a-z]+$/.exec(hostname)?.[1] ?? 'local';
  let name = stem;
  for (let count = 2; taken.includes(name); count++) name = `${stem}-${count}`;
  return name;
}

function toProvider(row: ProviderRow): ModelProvider {
  const { organizationId: _owner, encryptedKey, createdAt, ...shown } = row;
  return { ...shown, hasKey: encryptedKey !== null, createdAt: createdAt.toISOString() };
}
