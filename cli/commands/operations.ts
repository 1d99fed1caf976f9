import type { ChoreState, Overview, ProcessState, RunSelection, StuckCause } from '../../client/index.ts';
import { STUCK_WORDS } from '../../contracts/stuck-words.ts';
import { describeUnsaved } from '../../contracts/unsaved-words.ts';
import { formatBytes } from '../../core/platform/text.ts';
import type { Cli } from '../command.ts';
import { connect } from '../connect.ts';
import { UsageError } from '../exit.ts';
import { formatTable, print, printJson, report } from '../output.ts';

interface SelectOptions {
  workspace?: string;
  cause?: StuckCause;
  json?: boolean;
}

export function addOperationsCommands(program: Cli): void {
  const ops = program.sub('ops', 'For operators: see how the installation is doing, and step in');
  ops.sub('show', 'Services, processes, backlogs, workspaces and stuck runs', { isDefault: true }).result(
    (client) => client.operations.overview(),
    (overview) => print(describe(overview)),
  );

  ops.sub('chores', "Each process's background chores, with the last run and the last error").result(
    async (client) => (await client.operations.overview()).processes,
    (processes) => print(formatTable(listChores(processes))),
  );

  for (const [name, method, description, done] of [
    ['stop', 'stopRuns', 'Stop the open runs that match all that is given', 'Stopping'],
    ['resume', 'resumeRuns', 'Let runs from a restored backup go on', 'Resumed'],
  ] as const) {
    ops
      .sub(`${name} [runs...]`, description)
      .option('--workspace <id>')
      .choice('--cause <cause>', 'stuck for this cause', Object.keys(STUCK_WORDS))
      .option('--json', 'print the ids of the runs')
      .action(async (runs: string[], options: SelectOptions) => {
        const selection = select(runs, options);
        const affected = await (await connect()).operations[method](selection);
        if (options.json) printJson(affected);
        else print(`${done}: ${affected.runIds.join(', ') || 'none'}`);
      });
  }

  for (const [name, description, paused] of [
    ['pause', "Hold a workspace's runs before their next call", true],
    ['unpause', "Let a workspace's runs go on", false],
  ] as const) {
    ops
      .sub(name, description)
      .argument('<workspace>', 'its id')
      .remote(async (client, id: string) => {
        await client.operations.setPause(id, paused);
        report(paused ? 'Paused. Calls under way finish, and messages are still accepted.' : 'Its runs go on.');
      });
  }
}

function select(runIds: string[], { workspace: workspaceId, cause }: SelectOptions): RunSelection {
  if (runIds.length === 0 && !workspaceId && !cause)
    throw new UsageError('Name some runs, a --workspace or a --cause.');
  return { runIds: runIds.length > 0 ? runIds : undefined, workspaceId, cause };
}

function listChores(processes: ProcessState[], isShown = (_chore: ChoreState) => true): string[][] {
  const rows = processes.flatMap(({ kind, hostname, chores }) =>
    chores
      .filter(isShown)
      .map(({ name, seconds, wakeOn, lastRunAt, failing, lastError }) => [
        failing ? `${name} (failing)` : name,
        `${kind} on ${hostname}`,
        wakeOn.length > 0 ? 'on changes' : `every ${seconds} s`,
        lastRunAt ?? 'not yet',
        lastError ? `${lastError.at} ${lastError.message}` : '',
      ]),
  );
  return [['CHORE', 'PROCESS', 'RUNS', 'LAST RUN', 'LAST ERROR'], ...rows];
}

function describe(overview: Overview): string {
  const { services, processes, backlogs, workspaces, stuckRuns, unsavedSandboxes, databaseBytes } = overview;
  const failing = listChores(processes, (chore) => chore.failing);
  const tables = [
    [['SERVICE', 'STATE'], ...services.map(({ name, problem }) => [name, problem ?? 'ok'])],
    [
      ['PROCESS', 'HOST', 'VERSION', 'STATE', 'MEMORY', 'DISK FREE'],
      ...processes.map(({ kind, hostname, version, alive, seenAt, memoryBytes, diskFreeBytes }) => [
        kind,
        hostname,
        version,
        alive ? 'alive' : `silent since ${seenAt}`,
        ...[memoryBytes, diskFreeBytes].map((bytes) => formatBytes(bytes)),
      ]),
    ],
    ...(failing.length > 1 ? [failing] : []),
    [
      ['BACKLOG', 'COUNT', 'OLDEST'],
      ...Object.entries(backlogs).map(([name, backlog]) =>
        backlog ? [name, String(backlog.count), `${Math.round(backlog.oldestSeconds)} s`] : [name, 'unknown'],
      ),
    ],
    [
      ['WORKSPACE', 'NAME', 'RUNNING', 'QUEUED', 'SNAPSHOTS'],
      ...workspaces.map(({ id, name, paused, running, queued, snapshotBytes }) => [
        id,
        paused ? `${name} (paused)` : name,
        ...[running, queued].map(String),
        formatBytes(snapshotBytes),
      ]),
    ],
    [[`The database holds ${formatBytes(databaseBytes)}.`]],
    ...(unsavedSandboxes.length > 0 ? [unsavedSandboxes.map((sandbox) => [describeUnsaved(sandbox)])] : []),
    stuckRuns.length === 0
      ? [['No run is stuck.']]
      : [
          ['STUCK RUN', 'WORKSPACE', 'SINCE', 'CAUSE'],
          ...stuckRuns.map(({ id, workspaceName, since, cause }) => [
            id,
            workspaceName,
            since,
            `${cause}: ${STUCK_WORDS[cause]}`,
          ]),
        ],
  ];
  return tables.map(formatTable).join('\n\n');
}
