import type { Command } from 'commander';
import { formatBytes } from '../../core/platform/text.ts';
import { chooseSandbox, withSandboxChoice, type SandboxChoice } from '../choose-sandbox.ts';
import { connect } from '../connect.ts';
import { checkReadable, saveDownload, uploadFiles } from '../local-files.ts';
import { formatTable, print, printable, printJson, report } from '../output.ts';
import { describeOverwritten, DISCARD_UNSAVED, REPORT_WAITS } from '../sandbox-jobs.ts';

interface FileOptions extends SandboxChoice {
  snapshot?: string;
  json?: boolean;
  output?: string;
  force?: boolean;
  discardUnsaved?: boolean;
}

const AT_SNAPSHOT = ['--snapshot <id>', 'as it was in this snapshot'] as const;

export function addFileCommands(program: Command): void {
  const files = program.command('files').description("Browse, fetch and add a sandbox's files");
  const command = (name: string): Command => withSandboxChoice(files.command(name));

  command('ls')
    .description('List a folder')
    .argument('[path]', 'below /workspace', '')
    .option(...AT_SNAPSHOT)
    .option('--json', 'print one JSON array')
    .action(list);
  command('get')
    .description('Download a file, or a folder as a zip')
    .argument('<path>')
    .option(...AT_SNAPSHOT)
    .option('-o, --output <path>', 'a file, a folder, or - for standard output')
    .option('--force', 'replace a local file of the same name')
    .action(get);
  command('put').description('Add files to /workspace/uploads/').argument('<paths...>').action(put);
  command('history')
    .description('List the versions of a file')
    .argument('<path>')
    .option('--json', 'print one JSON array')
    .action(history);
  command('restore')
    .description('Bring back some paths, or the whole folder, from a snapshot')
    .argument('<snapshot>')
    .argument('[paths...]')
    .option(...DISCARD_UNSAVED)
    .action(restore);

  program
    .command('changes')
    .description('List the files that a run changed')
    .argument('<run>')
    .option('--diff', 'show what changed in each text file')
    .option('--json', 'print one JSON object')
    .action(changes);
}

async function list(path: string, options: FileOptions): Promise<void> {
  const { client, sandboxId } = await chooseSandbox(options);
  const query = { path, snapshotId: options.snapshot };
  let page = await client.files.list(sandboxId, query);
  const entries = [...page.entries];
  while (page.next) {
    page = await client.files.list(sandboxId, { ...query, after: page.next });
    entries.push(...page.entries);
  }
  if (options.json) return printJson(entries);
  const rows = entries.map(({ name, kind, size, target }) => [
    formatBytes(size),
    printable(kind === 'folder' ? `${name}/` : target ? `${name} -> ${target}` : name),
  ]);
  if (rows.length > 0) print(formatTable(rows));
}

async function get(path: string, options: FileOptions): Promise<void> {
  const { client, sandboxId } = await chooseSandbox(options);
  const query = { path, snapshotId: options.snapshot };
  const { kind, name } = await client.files.info(sandboxId, query);
  if (kind === 'folder')
    await saveDownload(await client.files.downloadZip(sandboxId, query), `${name || 'workspace'}.zip`, options);
  else await saveDownload(await client.files.download(sandboxId, query), name, options);
}

async function put(paths: string[], options: FileOptions): Promise<void> {
  await checkReadable(paths);
  const { client, sandboxId } = await chooseSandbox(options);
  for (const uploadId of await uploadFiles(client, paths)) {
    print((await client.sandboxes.operate(sandboxId, { kind: 'upload', uploadId })).path ?? '');
  }
}

async function history(path: string, options: FileOptions): Promise<void> {
  const { client, sandboxId } = await chooseSandbox(options);
  const versions = await client.files.versions(sandboxId, path);
  if (options.json) return printJson(versions);
  const rows = versions.map(({ snapshotId, createdAt, change, file }) => [
    snapshotId,
    createdAt,
    change,
    file ? formatBytes(file.size) : '',
  ]);
  print(formatTable([['SNAPSHOT', 'TIME', 'CHANGE', 'SIZE'], ...rows]));
}

async function restore(snapshotId: string, given: string[], options: FileOptions): Promise<void> {
  const { client, sandboxId } = await chooseSandbox(options);
  const paths = given.length > 0 ? given : undefined;
  const action = { kind: 'restore', snapshotId, paths, discardUnsaved: options.discardUnsaved } as const;
  report(`Restored. ${describeOverwritten(await client.sandboxes.operate(sandboxId, action, REPORT_WAITS))}`);
}

async function changes(runId: string, { diff, json }: { diff?: boolean; json?: boolean }): Promise<void> {
  const client = await connect();
  const changed = await client.runs.changes(runId);
  if (json) return printJson(changed);
  if (changed.unsaved) report('Some of its steps could not be saved, so their changes are not listed.');
  else if (changed.changes.length === 0) report('The run changed no files.');
  if (changed.shared) report('Other work went on at the same time, and may account for the files marked (shared).');
  for (const { change, kind, path, shared, fromSnapshotId, toSnapshotId: to } of changed.changes) {
    print(`${change.padEnd(8)}${printable(path)}${shared ? ' (shared)' : ''}`);
    if (!diff || kind !== 'file') continue;
    const { patch, format } = await client.files.diff(changed.sandboxId, {
      from: fromSnapshotId ?? undefined,
      to,
      path,
    });
    print(printable(patch ?? `(${format === 'binary' ? 'not text' : 'too large to compare'})`));
  }
  if (changed.truncated) report('There are more changes than can be listed.');
}
