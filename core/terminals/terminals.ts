import type { Duplex } from 'node:stream';
import { hasTerminal } from '../../contracts/rights.ts';
import type { Terminal, TerminalSize } from '../../contracts/terminals.ts';
import { now, type Database, type Row } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import type { WorkerLinks } from '../sandboxes/link/client.ts';
import { getSandbox } from '../sandboxes/sandboxes.ts';
import { requireFullScope, requireRole, type Actor } from '../tenancy/actor.ts';

type Deps = { db: Database; workers: WorkerLinks };

export type NewTerminal = TerminalSize & { memberId: string };
export interface Attachment {
  id: string;
  after: number;
}

const MOST_TERMINALS = 8;

/** A shell passes no gate, so it takes a right of its own. */
export async function requireTerminalRight(db: Database, actor: Actor, sandboxId: string): Promise<void> {
  await getSandbox(db, actor, sandboxId);
  requireRole(actor, 'member', 'use a terminal');
  requireFullScope(actor, 'use a terminal');
  if (hasTerminal(actor)) return;
  throw new Refusal(
    'forbidden',
    'You lack the right to use a terminal. An admin can give it under Settings > Members.',
  );
}

/** The member's own, oldest first. Nobody sees another's. */
export async function listTerminals(db: Database, actor: Actor, sandboxId: string): Promise<Terminal[]> {
  await requireTerminalRight(db, actor, sandboxId);
  return (await selectOpen(db, actor).where('sandboxId', '=', sandboxId).orderBy('id').execute()).map(toTerminal);
}

export async function getTerminal(db: Database, actor: Actor, id: string): Promise<Terminal> {
  const terminal = await selectOpen(db, actor).where('id', '=', id).executeTakeFirst();
  if (!terminal) throw notFound('open terminal', id);
  await requireTerminalRight(db, actor, terminal.sandboxId);
  return toTerminal(terminal);
}

/** Wakes the sandbox if need be. */
export async function openTerminal(deps: Deps, actor: Actor, sandboxId: string, size: TerminalSize): Promise<Terminal> {
  if ((await listTerminals(deps.db, actor, sandboxId)).length >= MOST_TERMINALS) {
    const wayOut = 'Close one in the panel, or with `perdure sandbox terminals close`.';
    throw new Refusal('conflict', `You have ${MOST_TERMINALS} terminals open in this sandbox. ${wayOut}`);
  }
  return deps.workers.call(sandboxId, 'open-terminal', { ...size, memberId: actor.memberId } satisfies NewTerminal);
}

/** A stream of the frames of contracts/terminal-frames.ts. */
export async function attachTerminal({ db, workers }: Deps, actor: Actor, attachment: Attachment): Promise<Duplex> {
  const { sandboxId } = await getTerminal(db, actor, attachment.id);
  return workers.open(sandboxId, 'attach-terminal', attachment);
}

/** Its worker then ends the shell with all its jobs. */
export async function closeTerminal(db: Database, actor: Actor, id: string): Promise<void> {
  await getTerminal(db, actor, id);
  await db.updateTable('terminals').set({ closedAt: now }).where('id', '=', id).execute();
}

export function toTerminal({ id, sandboxId, createdAt }: Row<'terminals'>): Terminal {
  return { id, sandboxId, createdAt: createdAt.toISOString() };
}

function selectOpen(db: Database, { memberId }: Actor) {
  return db.selectFrom('terminals').selectAll().where('memberId', '=', memberId).where('closedAt', 'is', null);
}
