import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { SaveText } from '../../contracts/files.ts';
import type { Written } from '../../contracts/sandbox-protocol.ts';
import { Failure } from '../failure.ts';
import { findRegularFile, replaceFile } from './write.ts';

let turn: Promise<unknown> = Promise.resolve();

/** A person's edit, which replaces only the version that they saw. Saves take turns, so that of two at once one wins. */
export function saveText(edit: SaveText): Promise<Written> {
  const saved = turn.then(() => compareAndReplace(edit));
  turn = saved.catch(() => {});
  return saved;
}

async function compareAndReplace({ path, text, version }: SaveText): Promise<Written> {
  const content = Buffer.from(text);
  const current = await versionOf(path);
  if (current === version) return replaceFile(path, content);
  // Sent again, after its answer was lost.
  if (current === createHash('sha256').update(content).digest('hex'))
    return { path, bytes: content.length, created: false };
  const what = current === null ? 'has been removed' : version === null ? 'exists already' : 'has changed';
  throw new Failure('conflict', `${path} ${what}${version ? ' since you opened it' : ''}, so nothing was saved.`);
}

async function versionOf(path: string): Promise<string | null> {
  if (!(await findRegularFile(path))) return null;
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) hash.update(chunk);
  return hash.digest('hex');
}
