import { sql } from 'kysely';
import { findApproval } from '../approvals/approvals.ts';
import { getApproval } from '../approvals/inbox.ts';
import { canDecide } from '../approvals/votes.ts';
import type { DueIn } from '../platform/chores.ts';
import { Refusal } from '../platform/errors.ts';
import { listPeople } from '../policy/terms.ts';
import { failedWith, PlatformError, type Card } from './adapter.ts';
import { showOr } from './answers.ts';
import { approvalCard, openLink } from './cards.ts';
import { pauseAfter, recordFailure } from './retries.ts';
import type { Session } from './session.ts';

/** A round of sending each linked approver a card for what waits on them, and of keeping those cards true. */
export function tellApprovers(session: Session): () => Promise<DueIn> {
  const { db, channel, lease, log } = session;
  /** Spares queries only: the stored posts decide what is sent. */
  let told = new Map<string, string>();
  let [failures, resumeAt] = [0, 0];

  return async () => {
    if (performance.now() < resumeAt) return 0;
    const { rows } = await sql<{ id: string; state: string }>`
      select id, concat(status, revision, '/', jsonb_array_length(votes)) as state from approvals
      where id in (
        select id from approvals where workspace_id = ${channel.workspaceId} and status = 'pending'
        union select owner_id from channel_posts where channel_id = ${channel.id} and starts_with(owner_id, 'apr_')
      )
      order by id
    `.execute(db);
    told = new Map(rows.map(({ id }) => [id, told.get(id) ?? '']));
    try {
      for (const { id, state } of rows) {
        if (told.get(id) !== state) await tellOf(session, id);
        told.set(id, state);
      }
      failures = 0;
      return null;
    } catch (error) {
      if (lease.signal.aborted) return null;
      resumeAt = performance.now() + pauseAfter(++failures, error) * 1000;
      if (!(error instanceof PlatformError)) throw error;
      log.warn({ channelId: channel.id, reason: error.message }, 'Approvers will be told later');
      return 0;
    }
  };
}

async function tellOf(session: Session, approvalId: string): Promise<void> {
  const { db, channel, words } = session;
  const approval = await findApproval(db, approvalId);
  if (!approval) return;
  const [people, links, posts, reply] = await Promise.all([
    listPeople(db, channel),
    db.selectFrom('channelLinks').selectAll().where('channelId', '=', channel.id).execute(),
    db
      .selectFrom('channelPosts')
      .select('chat')
      .where((eb) => eb.and({ channelId: channel.id, ownerId: approvalId }))
      .execute(),
    db
      .selectFrom('channelReplies')
      .select('id')
      .where((eb) => eb.and({ channelId: channel.id, runId: approval.runId }))
      .executeTakeFirst(),
  ]);
  const personIn = (chat: string) =>
    people.find(({ memberId }) => links.some((link) => link.chat === chat && link.memberId === memberId));
  const toTell = links.filter(({ chat, approvals, memberId, createdAt }) => {
    const person = personIn(chat);
    const seesItInReply = reply && memberId === approval.memberId;
    return approvals && createdAt <= approval.createdAt && !seesItInReply && person && canDecide(approval, person);
  });

  for (const chat of new Set([...posts, ...toTell].map((one) => one.chat))) {
    const person = personIn(chat);
    // Read as that member, so the card holds what their console would show, and no more.
    const offered = person && (await getApproval(db, person, approvalId).catch(unlessHidden));
    const card: Card = offered ? approvalCard(session, offered) : { text: words.noLongerYours };
    const slot = { ownerId: approvalId, key: chat, place: { chat } };
    const plainer = { text: words.seeConsole, footer: openLink(session, `/approvals/${approvalId}`) };
    await showOr(session, slot, offered?.canDecide ? card : { ...card, buttons: [] }, plainer).catch(
      (error: unknown) => {
        if (!failedWith(error, 'refused', 'content')) throw error;
        return recordFailure(session, error, approval.runId);
      },
    );
  }
  if (approval.status === 'pending') return;
  await db
    .deleteFrom('channelPosts')
    .where((eb) => eb.and({ channelId: channel.id, ownerId: approvalId }))
    .execute();
}

function unlessHidden(error: unknown): undefined {
  if (error instanceof Refusal && error.code === 'not_found') return undefined;
  throw error;
}
