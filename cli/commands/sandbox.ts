import type { Client, Sandbox, SandboxSettings } from '../../client/index.ts';
import { formatBytes } from '../../core/platform/text.ts';
import type { Cli } from '../command.ts';
import { connect } from '../connect.ts';
import { UsageError } from '../exit.ts';
import { print, report } from '../output.ts';
import { describeOverwritten, DISCARD_UNSAVED, REPORT_WAITS } from '../sandbox-jobs.ts';
import { addTerminalCommands } from './terminals.ts';

export function addSandboxCommands(program: Cli): void {
  const sandbox = program.sub('sandbox', 'List, enter, recycle and configure sandboxes');
  addTerminalCommands(sandbox);

  sandbox.ls('List the sandboxes that you can reach', listSandboxes, {
    SANDBOX: ({ id }) => id,
    OWNER: ({ ownerId }) => ownerId,
    STATE: ({ state }) => state,
    FILES: ({ files }) => files,
    SIZE: ({ bytes }) => formatBytes(bytes),
    'LAST USED': ({ lastUsedAt }) => lastUsedAt,
  });

  sandbox
    .sub('snapshots <sandbox>', "List a sandbox's latest snapshots")
    .table(async (client, id: string) => (await client.sandboxes.snapshots(id, { limit: 200 })).items, {
      SNAPSHOT: ({ id }) => id,
      TIME: ({ createdAt }) => createdAt,
      FILES: ({ files }) => files,
      SIZE: ({ bytes }) => formatBytes(bytes),
      RUN: ({ runId }) => runId,
    });

  sandbox
    .sub('recycle <sandbox>', 'Snapshot a sandbox, then destroy it and its local files; its next use restores it')
    .remote(async (client, id: string) => {
      await client.sandboxes.operate(id, { kind: 'recycle' }, REPORT_WAITS);
      report('Recycled. Its files come back when it is next used.');
    });

  sandbox
    .sub('reset <sandbox>', 'Empty a sandbox, with its /tmp; its earlier snapshots stay')
    .option(...DISCARD_UNSAVED)
    .action(async (id: string, { discardUnsaved }: { discardUnsaved?: boolean }) => {
      await makeRoomToWork();
      const done = await (await connect()).sandboxes.operate(id, { kind: 'reset', discardUnsaved }, REPORT_WAITS);
      report(`Emptied. ${describeOverwritten(done)}`);
    });

  sandbox
    .sub('settings', "Print the workspace's sandbox settings, after changing any that are given")
    .argument('[changes...]', 'such as memoryMb=2048, image=null or environment.TZ=Europe/Berlin')
    .remote(async ({ sandboxes }, changes: string[]) => {
      const current = await sandboxes.settings();
      const settings =
        changes.length > 0
          ? await sandboxes.changeSettings({ ...parseSettings(changes, current), seen: current })
          : current;
      print(JSON.stringify(settings, null, 2));
    });
}

async function listSandboxes(client: Client): Promise<Sandbox[]> {
  const all = await client.sandboxes.list();
  for (const { id, saveError } of all) if (saveError) report(`${id} has unsaved files. ${saveError}`);
  for (const { id, warning } of all) if (warning) report(`${id}: ${warning}`);
  return all;
}

/** On a full disk, the local installation could not even store the request. */
async function makeRoomToWork(): Promise<void> {
  if (process.env.PERDURE_URL) return;
  const { loadConfig } = await import('../../core/platform/config.ts');
  const { readStatus } = await import('../stack/status.ts');
  const { releaseSpareRoom } = await import('../stack/spare-room.ts');
  const { home, lowDisk } = readStatus(loadConfig().PERDURE_HOME);
  if (lowDisk) releaseSpareRoom(home);
}

/** The server checks the names and values. `environment.NAME=` with no value removes that variable. */
function parseSettings(changes: string[], current: SandboxSettings): Partial<SandboxSettings> {
  const parsed: Record<string, unknown> = {};
  const environment = new Map(Object.entries(current.environment));
  for (const change of changes) {
    const [, inEnvironment, name, value = ''] = /^(environment\.)?([^=]+)=(.*)$/s.exec(change) ?? [];
    if (!name) throw new UsageError(`Write a setting as name=value, not as "${change}".`);
    if (inEnvironment) {
      if (value) environment.set(name, value);
      else environment.delete(name);
      parsed.environment = Object.fromEntries(environment);
    } else parsed[name] = value === 'null' ? null : /^\d+(\.\d+)?$/.test(value) ? Number(value) : value;
  }
  return parsed;
}
