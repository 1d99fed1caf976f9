import { openAsBlob } from 'node:fs';
import { access, constants, readdir, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PerdureError, type Client, type ImportedFile, type KnowledgeImport } from '../client/index.ts';
import { describeClutter, isClutter } from '../contracts/clutter.ts';
import { codeOf, messageOf } from '../core/platform/errors.ts';
import { EXIT } from './exit.ts';
import { print, printable, report } from './output.ts';

export interface AddOptions {
  name?: string;
  replace?: boolean;
  detach?: boolean;
}

interface LocalFile {
  path: string;
  name: string;
  as?: string;
}

/** A short job is over before it has said a word. */
const PROGRESS_MS = 3000;

export async function addKnowledge(client: Client, paths: string[], options: AddOptions): Promise<void> {
  const files: LocalFile[] = [];
  for (const path of new Set(paths)) await collect(path, options.name, files).catch(refuse(path));
  const showProgress = createProgress();
  const [pathOfName, pathOfFile] = [new Map<string, string>(), new Map<string, string>()];
  const ifTaken = options.replace ? 'replace' : undefined;
  let into: string | undefined;

  async function send({ path, ...names }: LocalFile): Promise<void> {
    const namesake = pathOfName.get(names.name);
    if (namesake) throw new Error(`${namesake} has the same name. Add this one with --name.`);
    await access(path, constants.R_OK);
    const { importId, fileId } = await client.imports.add(await openAsBlob(path), { ...names, into, ifTaken });
    into = importId;
    pathOfName.set(names.name, path);
    pathOfFile.set(fileId, path);
  }

  for (const [index, file] of files.entries()) {
    showProgress(`Sending ${index + 1} of ${files.length}: ${file.path}`);
    await send(file).catch(refuse(file.path));
  }
  if (into && options.detach) print(into);
  else if (into) await followImport(client, into, pathOfFile);
}

/** Reports a file's own failure, and lets the others go on. */
function refuse(path: string): (error: unknown) => void {
  return (error) => {
    if (error instanceof PerdureError && !['invalid', 'too_large'].includes(error.code)) throw error;
    reportRefusal(path, codeOf(error) === 'ENOENT' ? 'There is no such file.' : messageOf(error));
  };
}

function reportRefusal(name: string, cause: string): void {
  report(printable(`Not added: ${name}: ${cause}`));
  process.exitCode = EXIT.failed;
}

/** The files of a folder are named from the folder down, so that two `README.md` stay apart. */
async function collect(root: string, given: string | undefined, files: LocalFile[]): Promise<void> {
  const found = await stat(root);
  if (found.isFile()) return void files.push({ path: root, name: basename(root), as: given });
  if (!found.isDirectory()) throw new Error('It is not a regular file. Save its content to one first.');
  const [before, clutter]: [number, string[]] = [files.length, []];

  async function walk(folder: string, prefix: string): Promise<void> {
    const entries = await readdir(folder, { withFileTypes: true });
    for (const entry of entries.sort((a, b) => a.name.localeCompare(b.name))) {
      const [path, name] = [join(folder, entry.name), `${prefix}/${entry.name}`];
      if (isClutter(entry.name)) clutter.push(path);
      else if (entry.isDirectory()) await walk(path, name).catch(refuse(path));
      else if (entry.isFile()) files.push({ path, name });
      // A link could lead to what nobody meant to share.
      else reportRefusal(path, 'It is a link or a special file. Name it to add it.');
    }
  }
  await walk(root, given ?? basename(resolve(root)));
  if (clutter.length > 0) report(printable(describeClutter(clutter)));
  if (files.length === before) throw new Error('It holds no files.');
}

/** Prints the id of each document, once all files have been read. `paths` has local names by file id. */
export async function followImport(client: Client, id: string, paths = new Map<string, string>()): Promise<void> {
  const showProgress = createProgress(`This goes on if you leave. \`perdure knowledge imports wait ${id}\` returns.`);
  let current = await client.imports.get(id);
  for (let pause = 100; current.counts.waiting + current.counts.reading > 0; pause = Math.min(pause * 1.3, 1000)) {
    showProgress(describeProgress(current));
    await sleep(pause);
    current = await client.imports.get(id);
  }
  for (const file of await client.imports.files(id)) reportOutcome(file, paths.get(file.id) ?? file.name);
  const { added, unchanged, taken, refused } = current.counts;
  if (taken > 1) report(`To replace all ${taken}, run \`perdure knowledge imports replace ${id}\`.`);
  if (added + unchanged > 1) report(`Added ${added}, unchanged ${unchanged}, not added ${taken + refused}.`);
}

function reportOutcome({ name, status, detail, documentId, version }: ImportedFile, path: string): void {
  if (status === 'taken') return reportRefusal(path, `${detail} Use --name or --replace.`);
  if (status === 'refused') return reportRefusal(path, detail ?? '');
  if (status !== 'skipped' && documentId) print(documentId);
  if (detail) report(printable(`${path}: ${detail}`));
  if (status === 'added' && version !== 1)
    report(
      printable(`${name} is at version ${version}. \`perdure knowledge history ${documentId}\` lists the others.`),
    );
}

function describeProgress({
  counts: { waiting, reading, unpacked: _zips, ...over },
  notable,
}: KnowledgeImport): string {
  const done = Object.values(over).reduce((sum, count) => sum + count, 0);
  const file = notable.find(({ status }) => status === 'reading');
  const share = file?.progress && `${Math.round(file.progress * 100)}%`;
  const now = file ? `Reading ${[file.name, file.detail, share].filter(Boolean).join(', ')}` : 'Waiting for a worker';
  return `${done} of ${done + waiting + reading} done. ${now}`;
}

/** A line every few seconds, if there is news. */
function createProgress(opening?: string): (line: string) => void {
  let [shownAt, shown] = [Date.now(), ''];
  return (line) => {
    if (line === shown || Date.now() - shownAt < PROGRESS_MS) return;
    if (!shown && opening) report(opening);
    report(printable(line));
    [shownAt, shown] = [Date.now(), line];
  };
}
