import type { AddPreview, Preview } from '../../contracts/previews.ts';
import { recordAudit } from '../audit/record.ts';
import { now, type Database, type Row } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { notify } from '../platform/notifications.ts';
import { storable } from '../platform/text.ts';
import { getSandbox } from '../sandboxes/sandboxes.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { requireTerminalRight } from '../terminals/terminals.ts';

export interface Presenter {
  workspaceId: string;
  memberId: string;
  sandboxId: string;
  runId?: string;
}

/** The one shown last comes first. */
export async function listPreviews(db: Database, actor: Actor, sandboxId: string): Promise<Preview[]> {
  await getSandbox(db, actor, sandboxId);
  const all = db.selectFrom('previews').selectAll().where('sandboxId', '=', sandboxId).orderBy('shownAt', 'desc');
  return (await all.execute()).map(toPreview);
}

export async function getPreview(db: Database, actor: Actor, id: string): Promise<Preview> {
  const preview = await db.selectFrom('previews').selectAll().where('id', '=', id).executeTakeFirst();
  if (!preview) throw notFound('preview', id);
  await getSandbox(db, actor, preview.sandboxId).catch((error: unknown) => {
    throw error instanceof Refusal ? notFound('preview', id) : error;
  });
  return toPreview(preview);
}

/** Not for viewers: a server does whatever its requests tell it to. */
export function requirePreviewRight(actor: Actor): void {
  requireRole(actor, 'member', 'use a preview');
}

/** A port may lead to anything, such as a debugger, so opening one without the gate takes the right to a shell. */
export async function addPreview(db: Database, actor: Actor, sandboxId: string, wanted: AddPreview): Promise<Preview> {
  await requireTerminalRight(db, actor, sandboxId);
  return storePreview(db, { ...actor, sandboxId }, wanted);
}

/** Showing a port again keeps its origin, and so what its pages have stored. */
export function storePreview(db: Database, presenter: Presenter, { port, path, title }: AddPreview): Promise<Preview> {
  const { workspaceId, sandboxId } = presenter;
  const shown = { path: storable(path), title: title ? storable(title) : null, shownAt: now };
  return db.transaction().execute(async (tx) => {
    const preview = await tx
      .insertInto('previews')
      .values({ id: newId('prv'), workspaceId, sandboxId, port, ...shown })
      .onConflict((conflict) => conflict.columns(['sandboxId', 'port']).doUpdateSet(shown))
      .returningAll()
      .executeTakeFirstOrThrow();
    await recordAudit(tx, { ...presenter, action: 'preview.shown', target: preview.id, details: { sandboxId, port } });
    return toPreview(preview);
  });
}

/** The server goes on, and nobody reaches it. */
export function removePreview(db: Database, actor: Actor, id: string): Promise<void> {
  return db.transaction().execute(async (tx) => {
    const { sandboxId, port } = await getPreview(tx, actor, id);
    requirePreviewRight(actor);
    await tx.deleteFrom('previews').where('id', '=', id).execute();
    await recordAudit(tx, { ...actor, action: 'preview.removed', target: id, details: { sandboxId, port } });
    await notify(tx, 'perdure_access', actor.workspaceId);
  });
}

/** For a page that is on someone's screen and asks for nothing. It does not wake a sandbox. */
export async function keepPreviewAwake(db: Database, actor: Actor, id: string): Promise<Preview> {
  const preview = await getPreview(db, actor, id);
  requirePreviewRight(actor);
  await db
    .updateTable('sandboxes')
    .set({ lastUsedAt: now })
    .where((eb) => eb.and({ id: preview.sandboxId, state: 'running' }))
    .execute();
  return preview;
}

function toPreview({ id, sandboxId, port, path, title, shownAt }: Row<'previews'>): Preview {
  return { id, sandboxId, port, path, title, shownAt: shownAt.toISOString() };
}
