import { Argument, InvalidArgumentError } from 'commander';
import type { Config } from '../../core/platform/config.ts';
import type { Cli } from '../command.ts';
import { EXIT, interruption } from '../exit.ts';
import { formatTable, print, printJson, report } from '../output.ts';
import { PROCESS_NAMES, type ProcessName } from '../stack/home.ts';

export function addStackCommands(program: Cli): void {
  program
    .sub('up', 'Start every service, and restart any that dies')
    .option('-d, --detach', 'return once all is healthy, and keep running in the background')
    .action(async ({ detach = false }: { detach?: boolean }) => (await import('../stack/up.ts')).up({ detach }));

  program.sub('down', 'Stop every service and sandbox; all data stays').action(async () => {
    const { down } = await import('../stack/down.ts');
    const wasRunning = await down((await loadConfig()).PERDURE_HOME, report);
    report(wasRunning ? 'Perdure has stopped.' : 'Perdure was not running.');
  });

  program
    .sub('status', 'Show the addresses and processes; fails if Perdure is not running or its disk is full')
    .option('--json', 'print one JSON object')
    .action(showStatus);

  program
    .sub('doctor', 'Check the installation and say how to mend it')
    .option('--json', 'print the findings as JSON')
    .action(showFindings);

  program
    .sub('logs', "Show the services' logs, merged by time")
    .addArgument(new Argument('[services...]', 'only these').choices(PROCESS_NAMES))
    .option('-n, --lines <count>', 'how many of the latest lines of each', parseCount, 50)
    .option('-f, --follow', 'keep printing new lines')
    .action(showLogs);

  program.sub('token', "Print the local owner's API key").action(async () => {
    const { ownerKey } = await import('../stack/index.ts');
    print(await ownerKey(await loadConfig(), report));
  });

  program
    .sub('api', 'Run one API process, on the services that DATABASE_URL, TEMPORAL_ADDRESS and S3_ENDPOINT name')
    .action(async () => (await import('../stack/applications.ts')).runAlone('api', report));

  program
    .sub('worker', 'Run one worker process, on the same external services')
    .action(async () => (await import('../stack/applications.ts')).runAlone('worker', report));
}

async function loadConfig(): Promise<Config> {
  return (await import('../../core/platform/config.ts')).loadConfig();
}

async function showStatus({ json }: { json?: boolean }): Promise<void> {
  const { describeStatus, readStatus } = await import('../stack/status.ts');
  const status = readStatus((await loadConfig()).PERDURE_HOME);
  if (json) printJson(status);
  else print(describeStatus(status));
  if (!status.running || status.lowDisk) process.exitCode = EXIT.failed;
}

async function showFindings({ json }: { json?: boolean }): Promise<void> {
  const { examine } = await import('../stack/doctor.ts');
  const findings = await examine(report);
  const rows = findings.flatMap(({ verdict, subject, text }) =>
    text.split('\n').map((line, index) => (index === 0 ? [verdict, subject, line] : ['', '', line])),
  );
  if (json) printJson(findings);
  else print(formatTable(rows));
  if (findings.some(({ verdict }) => verdict === 'problem')) process.exitCode = EXIT.failed;
}

async function showLogs(chosen: ProcessName[], { lines, follow }: { lines: number; follow?: boolean }): Promise<void> {
  const { openLogs } = await import('../stack/logs.ts');
  const home = (await loadConfig()).PERDURE_HOME;
  const logs = openLogs(home, chosen.length > 0 ? chosen : PROCESS_NAMES);
  const latest = logs.read(lines);
  latest.forEach(print);
  if (follow) await logs.follow(print, interruption());
  else if (latest.length === 0) report(`Nothing has been logged in ${home}.`);
}

function parseCount(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}
