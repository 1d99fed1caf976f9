import type { Client, FileInfo, FileVersion } from '../../client/index.ts';
import { formatBytes } from '../../core/platform/text.ts';
import { chooseSandbox, withSandboxChoice, type SandboxChoice } from '../choose-sandbox.ts';
import type { Cli } from '../command.ts';
import { connect } from '../connect.ts';
import { checkReadable, saveDownload, uploadFiles } from '../local-files.ts';
import { formatTable, print, printable, printJson, report } from '../output.ts';
import { describeOverwritten, DISCARD_UNSAVED, REPORT_WAITS } from '../sandbox-jobs.ts';

interface FileOptions extends SandboxChoice {
  snapshot?: string;
  output?: string;
  force?: boolean;
  discardUnsaved?: boolean;
}

const AT_SNAPSHOT = ['--snapshot <id>', 'as it was in this snapshot'] as const;

export function addFileCommands(program: Cli): void {
  const files = program.sub('files', "Browse, fetch and add a sandbox's files");
  const command = (usage: string, description: string): Cli => withSandboxChoice(files.sub(usage, description));

  command('ls', 'List a folder')
    .argument('[path]', 'below /workspace', '')
    .option(...AT_SNAPSHOT)
    .result(list, showEntries);
  command('get <path>', 'Download a file, or a folder as a zip')
    .option(...AT_SNAPSHOT)
    .option('-o, --output <path>', 'a file, a folder, or - for standard output')
    .option('--force', 'replace a local file of the same name')
    .remote(get);
  command('put <paths...>', 'Add files or folders to /workspace/uploads/').action(put);
  command('history <path>', 'List the versions of a file').table(history, {
    SNAPSHOT: ({ snapshotId }) => snapshotId,
    TIME: ({ createdAt }) => createdAt,
    CHANGE: ({ change }) => change,
    SIZE: ({ file }) => file && formatBytes(file.size),
  });
  command('restore <snapshot> [paths...]', 'Bring back some paths, or the whole folder, from a snapshot')
    .option(...DISCARD_UNSAVED)
    .remote(restore);

  program
    .sub('changes <run>', 'List the files that a run changed')
    .option('--diff', 'show what changed in each text file')
    .option('--json', 'print one JSON object')
    .remote(changes);
}

async function list(client: Client, path: string, options: FileOptions): Promise<FileInfo[]> {
  const sandboxId = await chooseSandbox(client, options);
  const query = { path, snapshotId: options.snapshot };
  let page = await client.files.list(sandboxId, query);
  const entries = [...page.entries];
  while (page.next) {
    page = await client.files.list(sandboxId, { ...query, after: page.next });
    entries.push(...page.entries);
  }
  return entries;
}

function showEntries(entries: FileInfo[]): void {
  const rows = entries.map(({ name, kind, size, target }) => [
    formatBytes(size),
    kind === 'folder' ? `${name}/` : target ? `${name} -> ${target}` : name,
  ]);
  if (rows.length > 0) print(formatTable(rows));
}

async function get(client: Client, path: string, options: FileOptions): Promise<void> {
  const sandboxId = await chooseSandbox(client, options);
  const query = { path, snapshotId: options.snapshot };
  const { kind, name } = await client.files.info(sandboxId, query);
  if (kind === 'folder')
    await saveDownload(await client.files.downloadZip(sandboxId, query), `${name || 'workspace'}.zip`, options);
  else await saveDownload(await client.files.download(sandboxId, query), name, options);
}

async function put(paths: string[], options: FileOptions): Promise<void> {
  await checkReadable(paths);
  const client = await connect();
  const sandboxId = await chooseSandbox(client, options);
  for (const uploadId of await uploadFiles(client, paths)) {
    print((await client.sandboxes.operate(sandboxId, { kind: 'upload', uploadId })).path ?? '');
  }
}

async function history(client: Client, path: string, options: FileOptions): Promise<FileVersion[]> {
  return client.files.versions(await chooseSandbox(client, options), path);
}

async function restore(client: Client, snapshotId: string, given: string[], options: FileOptions): Promise<void> {
  const sandboxId = await chooseSandbox(client, options);
  const paths = given.length > 0 ? given : undefined;
  const action = { kind: 'restore', snapshotId, paths, discardUnsaved: options.discardUnsaved } as const;
  report(`Restored. ${describeOverwritten(await client.sandboxes.operate(sandboxId, action, REPORT_WAITS))}`);
}

async function changes(
  client: Client,
  runId: string,
  { diff, json }: { diff?: boolean; json?: boolean },
): Promise<void> {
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
