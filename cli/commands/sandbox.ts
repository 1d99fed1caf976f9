import type { Command } from 'commander';
import type { SandboxSettings } from '../../client/index.ts';
import { formatBytes } from '../../core/platform/text.ts';
import { connect } from '../connect.ts';
import { UsageError } from '../exit.ts';
import { formatTable, print, printJson, report } from '../output.ts';
import { describeOverwritten, DISCARD_UNSAVED, REPORT_WAITS } from '../sandbox-jobs.ts';
import { addTerminalCommands } from './terminals.ts';

export function addSandboxCommands(program: Command): void {
  const sandbox = program.command('sandbox').description('List, enter, recycle and configure sandboxes');
  addTerminalCommands(sandbox);

  sandbox
    .command('ls', { isDefault: true })
    .description('List the sandboxes that you can reach')
    .option('--json', 'print one JSON array')
    .action(async ({ json }: { json?: boolean }) => {
      const all = await (await connect()).sandboxes.list();
      if (json) return printJson(all);
      const rows = all.map((one) => [
        one.id,
        one.ownerId,
        one.state,
        String(one.files),
        formatBytes(one.bytes),
        one.lastUsedAt,
      ]);
      print(formatTable([['SANDBOX', 'OWNER', 'STATE', 'FILES', 'SIZE', 'LAST USED'], ...rows]));
      for (const { id, saveError } of all) if (saveError) report(`${id} has unsaved files. ${saveError}`);
      for (const { id, warning } of all) if (warning) report(`${id}: ${warning}`);
    });

  sandbox
    .command('snapshots')
    .description("List a sandbox's latest snapshots")
    .argument('<sandbox>')
    .option('--json', 'print one JSON array')
    .action(async (id: string, { json }: { json?: boolean }) => {
      const { items } = await (await connect()).sandboxes.snapshots(id, { limit: 200 });
      if (json) return printJson(items);
      const rows = items.map((one) => [
        one.id,
        one.createdAt,
        String(one.files),
        formatBytes(one.bytes),
        one.runId ?? '',
      ]);
      print(formatTable([['SNAPSHOT', 'TIME', 'FILES', 'SIZE', 'RUN'], ...rows]));
    });

  sandbox
    .command('recycle')
    .description('Snapshot a sandbox, then destroy it and its local files; its next use restores it')
    .argument('<sandbox>')
    .action(async (id: string) => {
      await (await connect()).sandboxes.operate(id, { kind: 'recycle' }, REPORT_WAITS);
      report('Recycled. Its files come back when it is next used.');
    });

  sandbox
    .command('reset')
    .description('Empty a sandbox, with its /tmp; its earlier snapshots stay')
    .argument('<sandbox>')
    .option(...DISCARD_UNSAVED)
    .action(async (id: string, { discardUnsaved }: { discardUnsaved?: boolean }) => {
      await makeRoomToWork();
      const done = await (await connect()).sandboxes.operate(id, { kind: 'reset', discardUnsaved }, REPORT_WAITS);
      report(`Emptied. ${describeOverwritten(done)}`);
    });

  sandbox
    .command('settings')
    .description("Print the workspace's sandbox settings, after changing any that are given")
    .argument('[changes...]', 'such as memoryMb=2048, image=null or environment.TZ=Europe/Berlin')
    .action(async (changes: string[]) => {
      const { sandboxes } = await connect();
      const current = await sandboxes.settings();
      const settings =
        changes.length > 0
          ? await sandboxes.changeSettings({ ...parseSettings(changes, current), seen: current })
          : current;
      print(JSON.stringify(settings, null, 2));
    });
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
