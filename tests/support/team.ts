import { createClient, type Client } from '../../client/index.ts';
import type { KeyScope, Role } from '../../contracts/tenancy.ts';
import type { Database } from '../../core/platform/database.ts';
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
  /** By default the local owner's workspace. Someone else's, or a new one that is founded for them. */
  in?: { workspaceId: string } | 'another workspace' | 'another organization';
}

/** Takes a `stack`, or below the API just `{ db }`. The result is also an `Actor`. */
export async function addMember(
  { db, url = 'http://perdure.invalid' }: { db: Database; url?: string },
  role: Role = 'member',
  { name = role, canApprove = false, scope = 'full', in: place }: TeammateOptions = {},
): Promise<Teammate> {
  const userId = newId('usr');
  const email = `${userId}@example.com`;
  await db.insertInto('users').values({ id: userId, name, email, emailVerified: true }).execute();
  const { workspaceId } = await findPlace(db, userId, place);
  const member = await admit(db, { workspaceId, userId, role, canApprove });
  const key = generateApiKey();
  await storeApiKey(db, member, key, { name: 'Test', scope, expiresInDays: null });
  return { ...(await findActorByKey(db, key))!, name, email, key, client: createClient({ url, token: key }) };
}

export function localOwner(db: Database): Promise<Actor> {
  return selectActors(db).where('users.operator', '=', true).orderBy('members.createdAt').executeTakeFirstOrThrow();
}

async function findPlace(db: Database, userId: string, place: TeammateOptions['in']): Promise<{ workspaceId: string }> {
  if (place === 'another organization') return insertOrganization(db, userId, 'Elsewhere');
  if (place === 'another workspace') return insertWorkspace(db, { ...(await localOwner(db)), userId }, 'Next door');
  return place ?? localOwner(db);
}
