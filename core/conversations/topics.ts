import { sql } from 'kysely';
import type { WithSeen } from '../../contracts/common.ts';
import type { ChangeTopic, CreateTopic, Topic } from '../../contracts/conversations.ts';
import { updateRow, type Database, type Transaction } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { withIsoTimes } from '../platform/rows.ts';
import { refuseStaleChange } from '../platform/stale-saves.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { requireSteward, withMembers } from './participants.ts';

const PARTICIPANTS = sql<string[]>`array(
  select member_id from topic_participants where topic_id = topics.id order by member_id
)`;

function selectTopics(db: Database, { memberId }: Actor) {
  return db
    .selectFrom('topics')
    .select(['id', 'name', 'instructions', 'memberId', 'shared', 'ownSandbox', 'createdAt'])
    .select(PARTICIPANTS.as('participantIds'))
    .where('id', 'in', db.selectFrom('topicParticipants').select('topicId').where('memberId', '=', memberId));
}

export async function listTopics(db: Database, actor: Actor): Promise<Topic[]> {
  return (await selectTopics(db, actor).orderBy('name').execute()).map(withIsoTimes);
}

/** With `lock`, it stays as it is until the transaction ends. */
export async function getTopic(db: Database, actor: Actor, id: string, { lock = false } = {}): Promise<Topic> {
  const row = await selectTopics(db, actor)
    .where('id', '=', id)
    .$if(lock, (query) => query.forNoKeyUpdate())
    .executeTakeFirstOrThrow(() => notFound('topic', id));
  return withIsoTimes(row);
}

export function createTopic(db: Database, actor: Actor, { participantIds, ...topic }: CreateTopic): Promise<Topic> {
  requireRole(actor, 'member', 'make a topic');
  const { workspaceId, memberId } = actor;
  const id = newId('top');
  return db.transaction().execute(async (tx) => {
    await tx
      .insertInto('topics')
      .values({ ...topic, id, workspaceId, memberId, shared: false })
      .execute();
    await admitToTopic(tx, actor, id, participantIds);
    return getTopic(tx, actor, id);
  });
}

export function changeTopic(
  db: Database,
  actor: Actor,
  id: string,
  { seen, ...changes }: WithSeen<ChangeTopic>,
): Promise<Topic> {
  requireRole(actor, 'member', 'change a topic');
  return db.transaction().execute(async (tx) => {
    const topic = await getTopic(tx, actor, id, { lock: true });
    refuseStaleChange(seen, topic, changes);
    const { name = topic.name, instructions = topic.instructions } = changes;
    await updateRow(tx, 'topics', id, { name, instructions });
    return { ...topic, name, instructions };
  });
}

export function addTopicParticipant(db: Database, actor: Actor, id: string, memberId: string): Promise<void> {
  requireRole(actor, 'member', 'add someone to a topic');
  return db.transaction().execute(async (tx) => {
    await getTopic(tx, actor, id, { lock: true });
    await admitToTopic(tx, actor, id, [memberId]);
  });
}

/** Its sandbox goes with the next sweep. */
export function deleteTopic(db: Database, actor: Actor, id: string): Promise<void> {
  return db.transaction().execute(async (tx) => {
    requireSteward(actor, await getTopic(tx, actor, id, { lock: true }), 'delete a topic');
    const inUse = await tx
      .selectFrom('conversations')
      .select('id')
      .where('topicId', '=', id)
      .where('deletedAt', 'is', null)
      .executeTakeFirst();
    if (inUse) {
      const where = 'Some may be archived, or private ones from before it was shared.';
      throw new Refusal('conflict', `The topic still has conversations. Delete them first. ${where}`);
    }
    await tx.deleteFrom('topics').where('id', '=', id).execute();
  });
}

/** A second participant takes the topic out of its creator's sandbox, which holds their private files. */
async function admitToTopic(tx: Transaction, actor: Actor, topicId: string, memberIds: string[]): Promise<void> {
  const ids = await withMembers(tx, actor, memberIds);
  await tx
    .insertInto('topicParticipants')
    .values(ids.map((memberId) => ({ topicId, memberId, workspaceId: actor.workspaceId })))
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  if (ids.length === 1) return;
  await updateRow(tx, 'topics', topicId, { shared: true, ownSandbox: true });
}
