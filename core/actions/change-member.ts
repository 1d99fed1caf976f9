import type { WithSeen } from '../../contracts/common.ts';
import type { ChangeMember, Member } from '../../contracts/tenancy.ts';
import type { Database } from '../platform/database.ts';
import type { Services } from '../platform/services.ts';
import { changeRights } from '../team/members.ts';
import { hasRole, type Actor } from '../tenancy/actor.ts';
import { stopRunsIn } from './control-run.ts';

/** A run acts as the member who asked, so it stops when they become a viewer. */
export async function changeMember(
  { db, outbox }: Pick<Services, 'db' | 'outbox'>,
  actor: Actor,
  memberId: string,
  changes: WithSeen<ChangeMember>,
): Promise<Member> {
  const changed = await db.transaction().execute(async (tx) => {
    const member = await changeRights(tx, actor, memberId, changes);
    const toStop = hasRole(member, 'member') ? [] : await findBusyConversations(tx, memberId);
    for (const conversationId of toStop) await stopRunsIn(tx, actor, conversationId, memberId);
    return member;
  });
  outbox.flush();
  return changed;
}

/** Those in which the member has an open run, in the order in which to lock them. */
export async function findBusyConversations(db: Database, memberId: string): Promise<string[]> {
  const busy = await db
    .selectFrom('runs')
    .select('conversationId')
    .distinct()
    .where('memberId', '=', memberId)
    .where('rootRunId', 'is', null)
    .where('status', 'in', ['running', 'queued'])
    .execute();
  return busy.map(({ conversationId }) => conversationId).sort();
}
