import { Done } from '../../contracts/sandbox-protocol.ts';
import { TerminalReport, type InspectTerminal } from '../../contracts/terminals.ts';
import { recordAudit } from '../audit/record.ts';
import { againIf, type Chore, type DueIn } from '../platform/chores.ts';
import type { Database, Row } from '../platform/database.ts';
import { isOutage, messageOf, Refusal } from '../platform/errors.ts';
import { storable } from '../platform/text.ts';
import type { AgentConnection } from '../sandboxes/agent-connection.ts';
import { reachRunning } from '../sandboxes/running.ts';
import { loadRedactor } from '../secrets/redactor.ts';
import { findActor } from '../tenancy/actor.ts';
import { saveTerminalChanges } from './changes.ts';
import type { ShellDeps } from './shells.ts';
import { requireTerminalRight } from './terminals.ts';

/** With its sandbox's newest snapshot, as it was before the terminal was asked what it has done. */
type Monitored = Row<'terminals'> & { snapshotId: string | null };
type Ending = 'exited' | 'closed' | 'access_lost' | 'sandbox_stopped' | 'command_limit';

/** Any program in the sandbox can report commands, and must not fill the audit log without end. */
export const MOST_COMMANDS = 10_000;

/**
 * Looks after this host's terminals, whether or not anyone is attached: audits their commands, snapshots what they
 * change, and ends them. How far each has got is in Postgres, so the next worker goes on from there.
 */
export function monitorTerminals(deps: ShellDeps): Chore {
  const { db, log, sandboxes } = deps;
  const underWay = new Set<string>();
  const open = db
    .selectFrom('terminals')
    .innerJoin('sandboxes', 'sandboxes.id', 'terminals.sandboxId')
    .selectAll('terminals')
    .select(['sandboxes.snapshotId', 'hostId']);

  async function run(): Promise<DueIn> {
    // Those under way now may finish during the query, and their rows would then be stale.
    const skipped = new Set(underWay);
    const terminals = await open.execute();
    for (const terminal of terminals) {
      if (skipped.has(terminal.id) || (terminal.hostId ?? sandboxes.id) !== sandboxes.id) continue;
      underWay.add(terminal.id);
      // Not awaited, so that one sandbox's slow snapshot holds up no other.
      void monitor(deps, terminal)
        .catch((error: unknown) => {
          if (!isOutage(error))
            log.warn({ terminalId: terminal.id, reason: messageOf(error) }, 'A terminal could not be checked');
        })
        .finally(() => underWay.delete(terminal.id));
    }
    return againIf(terminals.length > 0);
  }
  return { name: 'monitor terminals', seconds: 0.5, wakeOn: ['terminals'], run };
}

async function monitor(deps: ShellDeps, terminal: Monitored): Promise<void> {
  const { db } = deps;
  const { id, snapshotId, baseSnapshotId } = terminal;
  const shell = await inspect(deps, terminal);
  if (!shell) return recordEnd(db, terminal, 'sandbox_stopped', null);
  const { connection, report } = shell;
  const kill = () => connection.json({ method: 'POST', path: '/terminals/kill', query: { id } }, Done);

  async function finish(ending: Ending, exitCode: number | null): Promise<void> {
    await saveTerminalChanges(deps, terminal, report.activity);
    await recordEnd(db, terminal, ending, exitCode);
    await connection.json({ method: 'DELETE', path: '/terminals', query: { id } }, Done);
  }

  if (terminal.commandsSeen >= MOST_COMMANDS) {
    await kill();
    // Without waiting for the sandbox to say that the shell has exited.
    return finish('command_limit', null);
  }
  await recordCommands(deps, terminal, report.commands);

  const cutShort = terminal.closedAt ? 'closed' : (await hasRight(db, terminal)) ? undefined : 'access_lost';
  if (report.exitCode !== null) {
    // A report holds only so many commands.
    if (report.commands.length === 0) await finish(cutShort ?? 'exited', report.exitCode);
  } else if (cutShort) {
    await kill();
  } else if (report.activity !== terminal.activitySaved) {
    if (report.settled) await saveTerminalChanges(deps, terminal, report.activity);
  } else if (report.atPrompt && snapshotId !== baseSnapshotId) {
    // What changes while the shell waits is not the person's doing.
    await db.updateTable('terminals').set({ baseSnapshotId: snapshotId }).where('id', '=', id).execute();
  }
}

/** Undefined if the shell has gone with its sandbox's last boot. */
async function inspect(
  deps: ShellDeps,
  { id, sandboxId, commandsSeen }: Monitored,
): Promise<{ connection: AgentConnection; report: TerminalReport } | undefined> {
  try {
    const connection = await reachRunning(deps, sandboxId);
    const json: InspectTerminal = { id, commandsSeen };
    const request = { method: 'POST', path: '/terminals/report', json } as const;
    return { connection, report: await connection.json(request, TerminalReport, 4 * 2 ** 20) };
  } catch (error) {
    if (error instanceof Refusal && ['not_found', 'conflict'].includes(error.code)) return undefined;
    throw error;
  }
}

async function hasRight(db: Database, { memberId, sandboxId }: Monitored): Promise<boolean> {
  const actor = await findActor(db, memberId);
  if (!actor) return false;
  return requireTerminalRight(db, actor, sandboxId).then(
    () => true,
    (error: unknown) => (error instanceof Refusal ? false : Promise.reject(error as Error)),
  );
}

async function recordCommands(deps: ShellDeps, terminal: Monitored, commands: string[]): Promise<void> {
  if (commands.length === 0) return;
  const { id, workspaceId, memberId, sandboxId, commandsSeen } = terminal;
  const { redact } = await loadRedactor(deps, terminal);
  await deps.db.transaction().execute(async (tx) => {
    const counted = await tx
      .updateTable('terminals')
      .set({ commandsSeen: commandsSeen + commands.length })
      .where((eb) => eb.and({ id, commandsSeen }))
      .executeTakeFirst();
    if (counted.numUpdatedRows === 0n) return;
    for (const [index, command] of commands.entries()) {
      const details = { sandboxId, number: commandsSeen + index + 1, command: storable(redact.text(command)) };
      await recordAudit(tx, { workspaceId, memberId, action: 'terminal.command-run', target: id, details });
    }
  });
}

async function recordEnd(db: Database, terminal: Monitored, ending: Ending, exitCode: number | null): Promise<void> {
  const { id, workspaceId, memberId, sandboxId } = terminal;
  await db.transaction().execute(async (tx) => {
    if (!(await tx.deleteFrom('terminals').where('id', '=', id).returning('id').executeTakeFirst())) return;
    const details = { sandboxId, ending, exitCode };
    await recordAudit(tx, { workspaceId, memberId, action: 'terminal.ended', target: id, details });
  });
}
