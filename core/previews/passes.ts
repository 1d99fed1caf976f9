import { sql } from 'kysely';
import type { Preview } from '../../contracts/previews.ts';
import { recordAudit } from '../audit/record.ts';
import { ALLOWS_BY_DEFAULT } from '../egress/rules.ts';
import { compileOnce, now, secondsFromNow, type Database } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { reachableBy } from '../sandboxes/sandboxes.ts';
import { selectActors, type Actor } from '../tenancy/actor.ts';
import { generateToken, hashToken } from '../tenancy/tokens.ts';
import { getPreview, requirePreviewRight } from './previews.ts';

const LINK_SECONDS = 120;
const COOKIE_SECONDS = 24 * 3600;

/** Who holds a pass, and where it leads. */
export interface Visit {
  actor: Actor;
  sandboxId: string;
  port: number;
  /** The sandbox may reach public hosts that no rule names. */
  isNetworkOpen: boolean;
}

export async function issuePass(
  db: Database,
  actor: Actor,
  previewId: string,
  sessionId: string | undefined,
): Promise<{ preview: Preview; token: string; expiresAt: Date }> {
  const preview = await getPreview(db, actor, previewId);
  requirePreviewRight(actor);
  const { memberId, keyId } = actor;
  const { sandboxId, port } = preview;
  const token = generateToken('pvl');
  return db.transaction().execute(async (tx) => {
    await tx.deleteFrom('previewPasses').where('previewId', '=', previewId).where('expiresAt', '<', now).execute();
    await recordAudit(tx, { ...actor, action: 'preview.opened', target: previewId, details: { sandboxId, port } });
    const holder = { memberId, keyId, sessionId };
    const { expiresAt } = await tx
      .insertInto('previewPasses')
      .values({ hash: hashToken(token), form: 'link', previewId, ...holder, expiresAt: secondsFromNow(LINK_SECONDS) })
      .returning('expiresAt')
      .executeTakeFirstOrThrow();
    return { preview, token, expiresAt };
  });
}

/** Spends a link's token, and gives the cookie's. Undefined if it is spent, expired, or for another preview. */
export async function redeemPass(db: Database, previewId: string, linkToken: string): Promise<string | undefined> {
  const token = generateToken('pvc');
  const redeemed = await db
    .updateTable('previewPasses')
    .set({ hash: hashToken(token), form: 'cookie', expiresAt: secondsFromNow(COOKIE_SECONDS) })
    .where((eb) => eb.and({ hash: hashToken(linkToken), form: 'link', previewId }))
    .where('expiresAt', '>', now)
    .executeTakeFirst();
  return redeemed.numUpdatedRows > 0n ? token : undefined;
}

export type PassCheck = (previewId: string, token: string) => Promise<Visit>;

/** One query for every request, and no cache, so that a change of rights holds at once on every API process. */
export function createPassCheck(db: Database): PassCheck {
  const holder = { workspaceId: sql.ref<string>('members.workspaceId'), memberId: sql.ref<string>('members.id') };
  const reached = db.selectFrom('sandboxes').select('sandboxes.id').where(reachableBy(holder));
  const find = compileOnce(db, (hash) =>
    selectActors(db)
      .innerJoin('previewPasses as passes', 'passes.memberId', 'members.id')
      .innerJoin('previews', 'previews.id', 'passes.previewId')
      .leftJoin('apiKeys', 'apiKeys.id', 'passes.keyId')
      .leftJoin('sessions', 'sessions.id', 'passes.sessionId')
      .select(['passes.previewId', 'previews.sandboxId', 'previews.port', ALLOWS_BY_DEFAULT.as('isNetworkOpen')])
      .select((eb) => eb.exists(reached.where('sandboxes.id', '=', eb.ref('previews.sandboxId'))).as('reaches'))
      .where((eb) => eb.and({ 'passes.hash': hash, 'passes.form': 'cookie' }))
      .where('apiKeys.revokedAt', 'is', null)
      .where((eb) => eb(eb.fn('least', ['passes.expiresAt', 'apiKeys.expiresAt', 'sessions.expiresAt']), '>', now)),
  );

  return async (wantedId, token) => {
    const found = (await find(hashToken(token))).find(({ previewId }) => previewId === wantedId);
    if (!found) throw new Refusal('unauthenticated', 'This preview is open only to those who come through Perdure.');
    const { previewId, sandboxId, port, isNetworkOpen, reaches, ...actor } = found;
    requirePreviewRight(actor);
    if (!reaches) throw notFound('preview', previewId);
    return { actor, sandboxId, port, isNetworkOpen };
  };
}
