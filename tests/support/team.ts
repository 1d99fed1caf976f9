import { createClient, type Client } from '../../client/index.ts';
import type { ProviderModel } from '../../contracts/models.ts';
import type { KeyScope, Role } from '../../contracts/tenancy.ts';
import { jsonb, type Database } from '../../core/platform/database.ts';
import { newId } from '../../core/platform/ids.ts';
import { selectActors, type Actor } from '../../core/tenancy/actor.ts';
import { findActorByKey, storeApiKey } from '../../core/tenancy/api-keys.ts';
import { admit, insertOrganization, insertWorkspace } from '../../core/tenancy/create.ts';
import { generateApiKey } from '../../core/tenancy/tokens.ts';

export interface Teammate extends Actor {
  name: string;
  email: string;
  key: string;
  client: Client;
}

interface TeammateOptions {
  name?: string;
  canApprove?: boolean;
  scope?: KeyScope;
  /** By default the owner's workspace. Someone else's, or a new one that is founded for them. */
  in?: { workspaceId: string } | 'another workspace' | 'another organization';
}

interface Place {
  db: Database;
  url?: string;
  /** By default the local owner. */
  owner?: Actor;
  /** What each new organization gets as its default model. Without one it has the installation's. */
  provider?: { baseUrl: string; model: ProviderModel };
}

/** Takes a `stack`, or below the API just `{ db }`. The result is also an `Actor`. */
export async function addMember(
  stack: Place,
  role: Role = 'member',
  { name = role, canApprove = false, scope = 'full', in: place }: TeammateOptions = {},
): Promise<Teammate> {
  const { db, url = 'http://perdure.invalid' } = stack;
  const userId = newId('usr');
  const email = `${userId}@example.com`;
  await db.insertInto('users').values({ id: userId, name, email, emailVerified: true }).execute();
  const { workspaceId } = await findPlace(stack, userId, place);
  const member = await admit(db, { workspaceId, userId, role, canApprove });
  const key = generateApiKey();
  await storeApiKey(db, member, key, { name: 'Test', scope, expiresInDays: null });
  return { ...(await findActorByKey(db, key))!, name, email, key, client: createClient({ url, token: key }) };
}

export function localOwner(db: Database): Promise<Actor> {
  return selectActors(db).where('users.operator', '=', true).orderBy('members.createdAt').executeTakeFirstOrThrow();
}

/** Another operator, with an organization that is named as the local owner's is. */
export async function addOwner(place: Place): Promise<Teammate> {
  const { db } = place;
  const owner = await addMember(place, 'owner', { name: 'Owner', canApprove: true, in: 'another organization' });
  await db.updateTable('users').set({ operator: true }).where('id', '=', owner.userId).execute();
  await db
    .updateTable('organizations')
    .set({ name: 'My organization' })
    .where('id', '=', owner.organizationId)
    .execute();
  return { ...owner, operator: true };
}

/** So that its sandboxes, schedules and channels do not work on beside the next files, nor call a port that is gone. */
export async function retireOwner({ db, owner, client, provider }: Place & { owner: Actor; client: Client }) {
  await db.deleteFrom('modelProviders').where('baseUrl', '=', provider!.baseUrl).execute();
  await db.updateTable('users').set({ operator: false }).where('id', '=', owner.userId).execute();
  await client.workspaces.delete((await client.account.me()).workspace.name);
}

async function findPlace({ db, owner, provider }: Place, userId: string, place: TeammateOptions['in']) {
  if (typeof place === 'object') return place;
  if (place !== 'another organization') {
    const home = owner ?? (await localOwner(db));
    return place ? insertWorkspace(db, { ...home, userId }, 'Next door') : home;
  }
  const founder = await insertOrganization(db, userId, 'Elsewhere');
  if (provider) {
    const [{ organizationId }, providerId, { baseUrl, model }] = [founder, newId('prv'), provider];
    const row = { id: providerId, organizationId, name: 'test', format: 'chat', baseUrl } as const;
    await db
      .insertInto('modelProviders')
      .values({ ...row, models: jsonb([model]) })
      .execute();
    await db.insertInto('defaultModels').values({ organizationId, providerId, model: model.name }).execute();
  }
  return founder;
}
