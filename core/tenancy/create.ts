import type { Role } from '../../contracts/tenancy.ts';
import type { Database } from '../platform/database.ts';
import { newId } from '../platform/ids.ts';
import { selectActors, type Actor } from './actor.ts';

// The rows that make an organization, a workspace and a member. Callers check who may.

export async function insertOrganization(db: Database, userId: string, name: string): Promise<Actor> {
  const organizationId = newId('org');
  await db.insertInto('organizations').values({ id: organizationId, name }).execute();
  await db.insertInto('organizationRoles').values({ organizationId, userId, role: 'admin' }).execute();
  return insertWorkspace(db, { organizationId, userId }, 'General');
}

export async function insertWorkspace(
  db: Database,
  { organizationId, userId }: Pick<Actor, 'organizationId' | 'userId'>,
  name: string,
): Promise<Actor> {
  const workspaceId = newId('ws');
  await db.insertInto('workspaces').values({ id: workspaceId, organizationId, name }).execute();
  return admit(db, { workspaceId, userId, role: 'owner', canApprove: true });
}

/** Someone who returns gets their old row back, and with it their direct conversations and files. */
export async function admit(
  db: Database,
  member: { workspaceId: string; userId: string; role: Role; canApprove: boolean },
): Promise<Actor> {
  const { role, canApprove } = member;
  const { id } = await db
    .insertInto('members')
    .values({ ...member, id: newId('mem') })
    .onConflict((conflict) =>
      conflict
        .columns(['workspaceId', 'userId'])
        .doUpdateSet({ role, canApprove, canUseTerminal: false, removedAt: null }),
    )
    .returning('id')
    .executeTakeFirstOrThrow();
  return selectActors(db).where('members.id', '=', id).executeTakeFirstOrThrow();
}
