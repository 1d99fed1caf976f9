import type { CatchUp, Client, Overlap, Timing } from '../../client/index.ts';
import {
  addCommonCommands,
  COMMON_COLUMNS,
  ifFound,
  mergeTask,
  printStarted,
  withTaskOptions,
  type TaskOptions,
} from '../automations.ts';
import type { Cli } from '../command.ts';
import { print, printJson, report } from '../output.ts';

type SetOptions = TaskOptions & Partial<Timing> & { catchUp?: CatchUp; overlap?: Overlap };

export function addScheduleCommands(program: Cli): void {
  const schedules = program.sub('schedules', 'Run tasks at set times');

  schedules.ls('List yours or, for an admin, all', (client) => client.schedules.list(), {
    ...COMMON_COLUMNS,
    WHEN: ({ definition: { cron, every, at, timezone } }) => (every ? `every ${every}` : `${cron ?? at} ${timezone}`),
    NEXT: ({ nextAt, definition }) => (nextAt ? inZone(nextAt, definition.timezone) : ''),
  });

  withTimingOptions(withTaskOptions(schedules.sub('set', 'Make a schedule, or change what is given')))
    .choice('--catch-up <policy>', 'which missed times to run', ['latest', 'all', 'none'])
    .choice('--overlap <policy>', 'if a run is still active', ['skip', 'queue', 'allow', 'replace'])
    .remote(setSchedule);

  withTimingOptions(schedules.sub('preview', 'Print the next times of a cron line, an interval or a time'))
    .option('--count <count>', 'how many', Number, 5)
    .option('--json', 'print one JSON array')
    .remote(preview);

  schedules
    .sub('run <name>', 'Run it now')
    .option('--json', 'print one JSON object')
    .remote(async (client, name: string, { json }: { json?: boolean }) =>
      printStarted(await client.schedules.run(name), json),
    );

  addCommonCommands(schedules, 'schedule');
}

function withTimingOptions(command: Cli): Cli {
  return command
    .option('--cron <line>', 'five fields, such as "0 9 * * 1-5"')
    .option('--every <duration>', 'such as 10m; s, m, h or d')
    .option('--at <time>', 'once, such as 2030-01-31T09:00')
    .option('--timezone <name>', "such as Europe/Berlin; by default, this machine's");
}

async function setSchedule({ schedules }: Client, name: string, options: SetOptions): Promise<void> {
  const found = await ifFound(schedules.get(name));
  const old = found?.definition;
  const { catchUp = old?.catchUp, overlap = old?.overlap, timezone = old?.timezone ?? localZone() } = options;
  const { cron, every, at } = (options.cron ?? options.every ?? options.at) === undefined && old ? old : options;
  const definition = { ...mergeTask(name, options, old), cron, every, at, timezone, catchUp, overlap };
  const schedule = await (found
    ? schedules.change(found.id, { ...definition, seen: old })
    : schedules.create(definition));
  if (options.json) return printJson(schedule);
  report(
    schedule.nextAt ? `${name} runs next on ${inZone(schedule.nextAt, timezone)}.` : `${name} is ${schedule.status}.`,
  );
}

async function preview(client: Client, options: Partial<Timing> & { count: number; json?: boolean }): Promise<void> {
  const { json, timezone = localZone(), ...timing } = options;
  const { times } = await client.schedules.preview({ ...timing, timezone });
  if (json) printJson(times);
  else for (const time of times) print(inZone(time, timezone));
}

const localZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone;

function inZone(time: string, timeZone: string): string {
  return new Date(time).toLocaleString('en-GB', { dateStyle: 'full', timeStyle: 'long', timeZone });
}
