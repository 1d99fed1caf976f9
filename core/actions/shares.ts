import { sql } from 'kysely';
import type { Artifact } from '../../contracts/artifacts.ts';
import type { Share, SharedConversation } from '../../contracts/conversations.ts';
import { recordAudit } from '../audit/record.ts';
import { visibleTo } from '../conversations/access.ts';
import { getConversation } from '../conversations/conversations.ts';
import { isRewound } from '../conversations/messages.ts';
import { readAuthored } from '../conversations/readable.ts';
import { publicUrl } from '../platform/addresses.ts';
import type { Config } from '../platform/config.ts';
import type { Database, Row } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { pick, withIsoTimes } from '../platform/rows.ts';
import type { Services } from '../platform/services.ts';
import { refuseReadKey, requireRole, type Actor } from '../tenancy/actor.ts';
import { generateToken } from '../tenancy/tokens.ts';

type Deps = Pick<Services, 'db' | 'config'>;
type SharedPart = Row<'shares'> & Pick<Row<'conversations'>, 'rewound'>;

/** The link shows the conversation as it is now. What is said later stays private. */
export function createShare({ db, config }: Deps, actor: Actor, conversationId: string): Promise<Share> {
  requireRole(actor, 'member', 'share a conversation');
  const { workspaceId, memberId } = actor;
  return db.transaction().execute(async (tx) => {
    const { title, lastSeq } = await getConversation(tx, actor, conversationId, { lock: true });
    const share = await tx
      .insertInto('shares')
      .values({ id: newId('shr'), workspaceId, conversationId, memberId, token: generateToken('pds'), title, lastSeq })
      .returningAll()
      .executeTakeFirstOrThrow();
    await recordAudit(tx, { ...actor, action: 'share.created', target: share.id, details: { conversationId } });
    return toShare(config, share);
  });
}

export async function listShares({ db, config }: Deps, actor: Actor, conversationId: string): Promise<Share[]> {
  await getConversation(db, actor, conversationId);
  const shares = db.selectFrom('shares').selectAll().where('conversationId', '=', conversationId);
  return (await shares.orderBy('id', 'desc').execute()).map((share) => toShare(config, share));
}

/** Anyone in the conversation can, since it shows their words too. */
export function revokeShare(db: Database, actor: Actor, id: string): Promise<void> {
  refuseReadKey(actor, 'revoke a share link');
  return db.transaction().execute(async (tx) => {
    const details = await tx
      .deleteFrom('shares')
      .where('id', '=', id)
      .where('conversationId', 'in', tx.selectFrom('conversations').select('conversations.id').where(visibleTo(actor)))
      .returning('conversationId')
      .executeTakeFirstOrThrow(() => notFound('share link', id));
    await recordAudit(tx, { ...actor, action: 'share.revoked', target: id, details });
  });
}

/** Only what was said and handed over: tool calls, their output and reasoning often hold more than people notice. */
export async function readShared(db: Database, token: string): Promise<SharedConversation> {
  const share = await findShare(db, token);
  const entries = await readAuthored(db, { ...share, id: share.conversationId });
  const messages = entries.flatMap(({ author, message }) => {
    if (message.role !== 'user' && !(message.role === 'assistant' && message.text.trim())) return [];
    const attachments = message.role === 'user' ? message.attachments.map(({ name }) => name) : [];
    return [{ role: message.role, author, text: message.text, attachments, createdAt: message.createdAt }];
  });
  const artifacts = (await sharedArtifacts(db, share)).map((artifact) =>
    withIsoTimes(pick(artifact, ['id', 'path', 'version', 'bytes', 'createdAt'])),
  );
  return { title: share.title, sharedAt: share.createdAt.toISOString(), messages, artifacts };
}

export async function getSharedArtifact(db: Database, token: string, id: string): Promise<Row<'artifacts'>> {
  const artifact = (await sharedArtifacts(db, await findShare(db, token))).find((shared) => shared.id === id);
  if (!artifact) throw notFound('artifact', id);
  return artifact;
}

function findShare(db: Database, token: string): Promise<SharedPart> {
  return db
    .selectFrom('shares')
    .innerJoin('conversations', 'conversations.id', 'shares.conversationId')
    .selectAll('shares')
    .select('rewound')
    .where('token', '=', token)
    .where('deletedAt', 'is', null)
    .executeTakeFirstOrThrow(() => new Refusal('not_found', 'This link has been revoked, or never existed.'));
}

/** Of each file, the version that the shared messages handed over last. Not one from a turn that was replaced. */
async function sharedArtifacts(db: Database, share: SharedPart): Promise<Row<'artifacts'>[]> {
  const { conversationId, lastSeq, rewound } = share;
  const presented = await db
    .selectFrom('messages')
    .select(['seq', sql<Artifact[]>`details -> 'view' -> 'artifacts'`.as('artifacts')])
    .where((eb) => eb.and({ conversationId, role: 'tool' }))
    .where('seq', '<=', lastSeq)
    .where(sql`details -> 'view' ->> 'kind'`, '=', 'artifacts')
    .orderBy('seq')
    .execute();
  const replaced = rewound.filter(({ to }) => to < lastSeq);
  const shown = presented.filter(({ seq }) => !isRewound(replaced, seq)).flatMap(({ artifacts }) => artifacts);
  const newest = new Map(shown.map(({ path, id }) => [path, id]));
  return db
    .selectFrom('artifacts')
    .selectAll()
    .where('conversationId', '=', conversationId)
    .where('id', '=', sql<string>`any(${[...newest.values()]})`)
    .orderBy('path')
    .execute();
}

function toShare(config: Config, { id, conversationId, memberId, token, createdAt }: Row<'shares'>): Share {
  return {
    id,
    conversationId,
    memberId,
    url: `${publicUrl(config)}/shared/${token}`,
    createdAt: createdAt.toISOString(),
  };
}
