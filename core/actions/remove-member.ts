import { forgetMember } from '../memory/memories.ts';
import type { Services } from '../platform/services.ts';
import { endMembership } from '../team/members.ts';
import type { Actor } from '../tenancy/actor.ts';
import { findBusyConversations } from './change-member.ts';
import { leaveTopic, withdraw } from './participation.ts';

/** What they wrote in groups stays. Their direct conversations and files stay too, for nobody, in case they return. */
export async function removeMember(
  { db, outbox }: Pick<Services, 'db' | 'outbox'>,
  actor: Actor,
  memberId: string,
): Promise<void> {
  await db.transaction().execute(async (tx) => {
    await endMembership(tx, actor, memberId);
    await forgetMember(tx, memberId);
    await tx.deleteFrom('secrets').where('ownerId', '=', memberId).execute();
    await tx.deleteFrom('connectorGrants').where('ownerId', '=', memberId).execute();
    await tx.deleteFrom('connectorChecks').where('ownerId', '=', memberId).execute();
    await tx.deleteFrom('channelLinks').where('memberId', '=', memberId).execute();
    await tx.deleteFrom('channelChats').where('memberId', '=', memberId).execute();
    const topics = await tx
      .selectFrom('topicParticipants')
      .innerJoin('topics', 'topics.id', 'topicParticipants.topicId')
      .select('topicId')
      .where('topicParticipants.memberId', '=', memberId)
      .where('shared', '=', true)
      .execute();
    for (const { topicId } of topics) await leaveTopic(tx, actor, topicId, memberId);
    await tx.deleteFrom('participants').where('memberId', '=', memberId).execute();

    const shared = await tx.selectFrom('shares').select('conversationId').where('memberId', '=', memberId).execute();
    const busy = await findBusyConversations(tx, memberId);
    await withdraw(tx, actor, memberId, [...new Set([...busy, ...shared.map(({ conversationId }) => conversationId)])]);
  });
  outbox.flush();
}
