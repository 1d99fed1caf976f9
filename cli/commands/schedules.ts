import { Option, type Command } from 'commander';
import type { CatchUp, Overlap, Timing } from '../../client/index.ts';
import {
  addCommonCommands,
  COMMON_COLUMNS,
  ifFound,
  mergeTask,
  printStarted,
  withTaskOptions,
  type TaskOptions,
} from '../automations.ts';
import { connect } from '../connect.ts';
import { addListing } from '../listing.ts';
import { print, printJson, report } from '../output.ts';

type SetOptions = TaskOptions & Partial<Timing> & { catchUp?: CatchUp; overlap?: Overlap };

export function addScheduleCommands(program: Command): void {
  const schedules = program.command('schedules').description('Run tasks at set times');

  addListing(schedules, 'List yours or, for an admin, all', (client) => client.schedules.list(), {
    ...COMMON_COLUMNS,
    WHEN: ({ definition: { cron, every, at, timezone } }) => (every ? `every ${every}` : `${cron ?? at} ${timezone}`),
    NEXT: ({ nextAt, definition }) => (nextAt ? inZone(nextAt, definition.timezone) : ''),
  });

  withTimingOptions(withTaskOptions(schedules.command('set')))
    .description('Make a schedule, or change what is given')
    .addOption(new Option('--catch-up <policy>', 'which missed times to run').choices(['latest', 'all', 'none']))
    .addOption(
      new Option('--overlap <policy>', 'if a run is still active').choices(['skip', 'queue', 'allow', 'replace']),
    )
    .action(setSchedule);

  withTimingOptions(schedules.command('preview'))
    .description('Print the next times of a cron line, an interval or a time')
    .option('--count <count>', 'how many', Number, 5)
    .option('--json', 'print one JSON array')
    .action(
      async ({ json, timezone = localZone(), ...timing }: Partial<Timing> & { count: number; json?: boolean }) => {
        const { times } = await (await connect()).schedules.preview({ ...timing, timezone });
        if (json) printJson(times);
        else for (const time of times) print(inZone(time, timezone));
      },
    );

  schedules
    .command('run')
    .description('Run it now')
    .argument('<name>')
    .option('--json', 'print one JSON object')
    .action(async (name: string, { json }: { json?: boolean }) =>
      printStarted(await (await connect()).schedules.run(name), json),
    );

  addCommonCommands(schedules, 'schedule');
}

function withTimingOptions(command: Command): Command {
  return command
    .option('--cron <line>', 'five fields, such as "0 9 * * 1-5"')
    .option('--every <duration>', 'such as 10m; s, m, h or d')
    .option('--at <time>', 'once, such as 2030-01-31T09:00')
    .option('--timezone <name>', "such as Europe/Berlin; by default, this machine's");
}

async function setSchedule(name: string, options: SetOptions): Promise<void> {
  const { schedules } = await connect();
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

const localZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone;

function inZone(time: string, timeZone: string): string {
  return new Date(time).toLocaleString('en-GB', { dateStyle: 'full', timeStyle: 'long', timeZone });
}
