import type { Preview } from '../../contracts/previews.ts';
import { recordAudit } from '../audit/record.ts';
import { now, secondsFromNow, type Database } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { getSandbox } from '../sandboxes/sandboxes.ts';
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

/** Asked for every request, and never cached, so that a change of rights holds at once on every API process. */
export async function checkPass(db: Database, previewId: string, token: string): Promise<Visit> {
  const found = await selectActors(db)
    .innerJoin('previewPasses as passes', 'passes.memberId', 'members.id')
    .innerJoin('previews', 'previews.id', 'passes.previewId')
    .leftJoin('apiKeys', 'apiKeys.id', 'passes.keyId')
    .leftJoin('sessions', 'sessions.id', 'passes.sessionId')
    .select(['previews.sandboxId', 'previews.port'])
    .where((eb) => eb.and({ 'passes.hash': hashToken(token), 'passes.form': 'cookie', 'previews.id': previewId }))
    .where('apiKeys.revokedAt', 'is', null)
    .where((eb) => eb(eb.fn('least', ['passes.expiresAt', 'apiKeys.expiresAt', 'sessions.expiresAt']), '>', now))
    .executeTakeFirst();
  if (!found) throw new Refusal('unauthenticated', 'This preview is open only to those who come through Perdure.');
  const { sandboxId, port, ...actor } = found;
  requirePreviewRight(actor);
  await getSandbox(db, actor, sandboxId);
  return { actor, sandboxId, port };
}
