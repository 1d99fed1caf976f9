import { updateRow, type Database, type Transaction } from '../platform/database.ts';
import { newId } from '../platform/ids.ts';
import { lockByName } from '../platform/locks.ts';
import { selectActors, type Actor } from './actor.ts';
import { findActorByKey, storeApiKey } from './api-keys.ts';
import { insertOrganization } from './create.ts';

/** The local owner's address until their first sign-in. */
export const UNSET_EMAIL = 'owner@perdure.invalid';
const LOCAL_KEY_NAME = 'Local command line';

/** Makes `key` a key of the person who runs the installation, founding their organization on the first start. */
export function ensureLocalOwner(db: Database, key: string): Promise<Actor> {
  return db.transaction().execute(async (tx) => {
    await lockByName(tx, 'local owner');
    const known = await findActorByKey(tx, key);
    if (known) return known;
    const owner = (await findFirstOwner(tx)) ?? (await foundInstallation(tx));
    await updateRow(tx, 'users', owner.userId, { operator: true });
    await storeApiKey(tx, owner, key, { name: LOCAL_KEY_NAME, scope: 'full', expiresInDays: null });
    return { ...owner, operator: true };
  });
}

function findFirstOwner(tx: Transaction): Promise<Actor | undefined> {
  return selectActors(tx)
    .where('members.role', '=', 'owner')
    .orderBy('users.operator', 'desc')
    .orderBy('members.createdAt')
    .executeTakeFirst();
}

async function foundInstallation(tx: Transaction): Promise<Actor> {
  const id = newId('usr');
  await tx.insertInto('users').values({ id, name: 'Owner', email: UNSET_EMAIL }).execute();
  return insertOrganization(tx, id, 'My organization');
}
