import type { MemorySettings } from '../../contracts/memory.ts';
import type { Database } from '../platform/database.ts';
import { refuseReadKey, type Actor } from '../tenancy/actor.ts';
import { readSetting } from '../tenancy/settings.ts';

export async function getMemorySettings(db: Database, actor: Actor): Promise<MemorySettings> {
  const optOut = await db.selectFrom('learningOptOuts').selectAll().where('ownerId', '=', actor.memberId).execute();
  return { ...(await readSetting(db, actor, 'memory')), learnFromMe: optOut.length === 0 };
}

export async function setLearnFromMe(db: Database, actor: Actor, learning: boolean): Promise<void> {
  refuseReadKey(actor, 'change what is learned');
  const optOut = db.insertInto('learningOptOuts').values({ ownerId: actor.memberId, workspaceId: actor.workspaceId });
  if (learning) await db.deleteFrom('learningOptOuts').where('ownerId', '=', actor.memberId).execute();
  else await optOut.onConflict((conflict) => conflict.doNothing()).execute();
}
