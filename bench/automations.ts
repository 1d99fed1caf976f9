import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import pLimit from 'p-limit';
import { pino } from 'pino';
import type { Client } from '../client/index.ts';
import type { AutomationKind } from '../contracts/automations.ts';
import { openDatabase, type Database } from '../core/platform/database.ts';
import { say, startScriptedModel } from '../tests/support/scripted-model.ts';
import { sendEvent } from '../tests/support/signed-events.ts';
import type { Figure, Report } from './figures.ts';
import { scriptedSettings, startInstallation } from './installation.ts';

/** Of schedules, and of events. A smaller one tries the benchmark out, and says nothing of the targets. */
const SIZE = Number(process.env.PERDURE_BENCH_SIZE ?? 1000);
const EVENTS_A_SECOND = 100;
const LIMIT_SECONDS = 180;
const PATIENCE_MS = 15 * 60_000;
/** For making each schedule and telling Temporal of it, before the minute in which all are due. */
const SET_UP_MS = 100;
const MINUTE = 60_000;

interface Rig {
  client: Client;
  db: Database;
  report: Report;
}

export async function benchAutomations(report: Report): Promise<Figure[]> {
  return [...(await withRig(report, benchSchedules)), ...(await withRig(report, benchTrigger))];
}

/** An installation for each, with the default limits, so that neither inherits the other's work. */
async function withRig(report: Report, measure: (rig: Rig) => Promise<Figure[]>): Promise<Figure[]> {
  await using cleanUp = new AsyncDisposableStack();
  const model = cleanUp.adopt(await startScriptedModel({ keep: 1 }), (started) => started.close());
  model.respond(() => say('Done.'));
  const { env, client } = cleanUp.use(await startInstallation(scriptedSettings(model)));
  const db = cleanUp.adopt(openDatabase(env.DATABASE_URL ?? '', pino({ level: 'silent' })), (open) => open.destroy());
  return await measure({ client, db, report });
}

async function benchSchedules({ client, db, report }: Rig): Promise<Figure[]> {
  const due = new Date(Math.ceil((Date.now() + 5000 + SIZE * SET_UP_MS) / MINUTE) * MINUTE);
  const cron = `${due.getUTCMinutes()} ${due.getUTCHours()} * * *`;
  report(`Making ${SIZE} schedules that are due at ${due.toISOString()}`);
  const names = Array.from({ length: SIZE }, (_, index) => `Schedule ${index}`);
  await pLimit(4).map(names, (name) => client.schedules.create({ name, prompt: 'Report', cron }));
  while (await db.selectFrom('scheduleSyncs').select('scheduleId').limit(1).executeTakeFirst()) await sleep(500);
  const spare = due.getTime() - Date.now();
  if (spare < 0) throw new Error('Temporal did not have every schedule in time. Measure on a quieter machine.');
  report(`Waiting ${Math.round(spare / 1000)} s for that minute, and then for their runs`);
  await sleep(spare);

  const { lastEnd, lastBegun } = await untilCompleted(db, 'schedule');
  const since = (time: Date): number => (time.getTime() - due.getTime()) / 1000;
  return [
    { name: `${SIZE} schedules due at once, until each has its run`, unit: 's', ours: since(lastBegun) },
    { name: 'Until the last run has completed', unit: 's', ours: since(lastEnd), limit: LIMIT_SECONDS },
  ];
}

async function benchTrigger({ client, db, report }: Rig): Promise<Figure[]> {
  const trigger = await client.triggers.create({ name: 'Flood', prompt: 'Read', when: { event: 'order' } });
  // These are filtered out. They open the connections that an installation in use has.
  await Promise.all(Array.from({ length: 50 }, async () => (await sendEvent(trigger, { type: 'warm' })).text()));

  report(`Sending ${SIZE} events, ${EVENTS_A_SECOND} a second`);
  const began = performance.now();
  const answers: Promise<number>[] = [];
  for (let number = 0; number < SIZE; number++) {
    // From when it was to be sent, so that a stall cannot hide the events that it held back.
    const planned = began + (number * 1000) / EVENTS_A_SECOND;
    if (planned > performance.now()) await sleep(planned - performance.now());
    answers.push(acknowledge(trigger, number).then(() => performance.now() - planned));
  }
  const sentAt = Date.now();
  const times = (await Promise.all(answers)).toSorted((a, b) => a - b);
  const percentile = (share: number): number => times[Math.ceil(times.length * share) - 1] ?? Number.NaN;

  report('Waiting for their runs');
  const { lastEnd } = await untilCompleted(db, 'trigger');
  return [
    { name: `${SIZE} events, ${EVENTS_A_SECOND} a second: the median answer`, unit: 'ms', ours: percentile(0.5) },
    { name: 'The 99th percentile', unit: 'ms', ours: percentile(0.99), limit: 100 },
    {
      name: 'From the last event until the last run has completed',
      unit: 's',
      ours: (lastEnd.getTime() - sentAt) / 1000,
      limit: LIMIT_SECONDS,
    },
  ];
}

async function acknowledge(trigger: { url: string; secret: string }, number: number): Promise<void> {
  const response = await sendEvent(trigger, { type: 'order', number, note: 'x'.repeat(1000) });
  const text = await response.text();
  if (response.status !== 202) throw new Error(`An event was answered with ${response.status}: ${text}`);
}

/** Fails unless there is exactly one run for each, and all complete. */
async function untilCompleted(db: Database, kind: AutomationKind): Promise<{ lastBegun: Date; lastEnd: Date }> {
  const progress = db
    .selectFrom('runs')
    .select([
      sql<number>`count(*)`.as('all'),
      sql<number>`count(ended_at)`.as('ended'),
      sql<number>`count(*) filter (where status = 'completed')`.as('completed'),
      sql<Date>`max(created_at)`.as('lastBegun'),
      sql<Date>`max(ended_at)`.as('lastEnd'),
    ])
    .where('trigger', '=', kind);
  for (const end = Date.now() + PATIENCE_MS; ; await sleep(1000)) {
    const { all, ended, completed, ...times } = await progress.executeTakeFirstOrThrow();
    if (all === SIZE && completed === SIZE) return times;
    if (all > SIZE || ended > completed || Date.now() > end) {
      throw new Error(`Of ${SIZE} runs, ${all} were made, ${ended} ended and ${completed} completed.`);
    }
  }
}
