import { sql, type RawBuilder } from 'kysely';
import { SEARCH_ATTRIBUTES, WAKE_SIGNAL, type BackgroundWorkflow } from '../../contracts/workflows.ts';
import { SWEEP_SECONDS, type Chore, type DueIn } from './chores.ts';
import { secondsUntil, type Transaction } from './database.ts';
import type { SendMail } from './mail.ts';
import { enqueue } from './outbox.ts';
import type { Services } from './services.ts';

// Rows say what is left to do, and workflows do it. New work and work whose workflow was lost are started the same way.

export interface Subject {
  id: string;
  workspaceId: string;
}

interface Pending extends Omit<Chore, 'run'> {
  /** Selects a subject's id, its workspace's id, and when it is due. A subject may come many times. */
  pending: RawBuilder<unknown>;
  /** After how long a subject that is still pending is started again. */
  againAfter?: number;
}

/** Work that retries or takes steps. Each subject has one workflow at a time, so a round needs no claim. */
export interface BackgroundWork extends Pending {
  workflow: BackgroundWorkflow;
  /** Safe to repeat, and does nothing for a subject that is not pending. If it throws, Temporal tries again. */
  round(deps: Services & { sendMail: SendMail }, id: string, signal?: AbortSignal): Promise<DueIn | void>;
}

type Deps = Pick<Services, 'db' | 'outbox'>;

/** Of one kind in one round, so that no run's start waits behind them in the outbox. */
const PER_ROUND = 20;

export function runInBackground(deps: Deps, work: BackgroundWork): Chore {
  const { workflow, name: summary } = work;
  return startPending(deps, work, (tx, { id, workspaceId }) =>
    enqueue(tx, `${id}~${workflow}`, {
      kind: 'start',
      workflow,
      summary,
      input: { id },
      signal: WAKE_SIGNAL,
      attributes: { [SEARCH_ATTRIBUTES.workspace]: workspaceId },
    }),
  );
}

/** Starts each subject when more of it falls due, and again for as long as it stays pending. */
export function startPending(
  { db, outbox }: Deps,
  { name, seconds, wakeOn, pending, againAfter = SWEEP_SECONDS }: Pending,
  start: (tx: Transaction, subject: Subject) => Promise<void>,
): Chore {
  // One that is held up in the outbox is left out, or its starts would pile up for as long as Temporal is away.
  const subjects = sql<Subject & { key: string | null; dueIn: number | null }>`
    select id, workspace_id, id || max(due_at) filter (where due_at <= now()) as key,
      ${secondsUntil(sql`min(due_at) filter (where due_at > now())`)} as due_in
    from (${pending}) as pending (id, workspace_id, due_at)
    where due_at is not null
      and id not in (select split_part(workflow_id, '~', 1) from outbox where created_at < now() - interval '5 seconds')
    group by id, workspace_id
  `;
  let startedAt = new Map<string | null, number>();

  async function run(): Promise<DueIn> {
    const { rows } = await subjects.execute(db);
    startedAt = new Map(rows.map(({ key }) => [key, startedAt.get(key) ?? 0]));
    const lastStart = ({ key }: (typeof rows)[number]): number => startedAt.get(key) ?? 0;
    const due = rows.filter((row) => row.key && Date.now() - lastStart(row) >= againAfter * 1000);
    const chosen = due.sort((a, b) => lastStart(a) - lastStart(b)).slice(0, PER_ROUND);
    if (chosen.length > 0) {
      await db.transaction().execute(async (tx) => {
        for (const subject of chosen) await start(tx, subject);
      });
      outbox.flush();
    }
    for (const { key } of chosen) startedAt.set(key, Date.now());
    if (due.length > chosen.length) return 0;
    return rows.length > 0
      ? rows.reduce((soonest, { dueIn }) => Math.min(soonest, dueIn ?? soonest), againAfter)
      : null;
  }
  return { name, seconds, wakeOn, run };
}
