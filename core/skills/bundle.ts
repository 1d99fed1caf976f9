import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { Refusal } from '../platform/errors.ts';
import { formatBytes, truncate } from '../platform/text.ts';

export interface SkillFile {
  /** Relative, with forward slashes. */
  path: string;
  content: Buffer;
}

const MAX_BYTES = 100_000_000;
const MAX_FILES = 10_000;
const CLUTTER = /^(__MACOSX|\.DS_Store|\._.*|Thumbs\.db|\.git|node_modules|__pycache__|\.venv|\.env)$/;

/** The files of one upload, folder or repository, which may hold several skills. It keeps them within the limits. */
export class Bundle {
  readonly #files = new Map<string, Buffer>();
  #bytes = 0;

  get files(): SkillFile[] {
    return Array.from(this.#files, ([path, content]) => ({ path, content }));
  }

  /** Called before the bytes are held, so that a bomb is refused before it is unpacked. */
  reserve(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes <= MAX_BYTES) return;
    throw new Refusal('too_large', `It unpacks to more than ${formatBytes(MAX_BYTES)}. Add the skill's folder alone.`);
  }

  requireRoomFor(files: number): void {
    if (files <= MAX_FILES) return;
    throw new Refusal('too_large', `It has more than ${MAX_FILES} files. Add the skill's folder alone.`);
  }

  add(path: string, content: Buffer): void {
    this.requireRoomFor(this.#files.size + 1);
    const checked = checkedPath(path);
    if (this.#files.has(checked)) throw new Refusal('invalid', `It holds ${checked} twice. Pack it again.`);
    this.#files.set(checked, content);
  }
}

export function isClutter(path: string): boolean {
  return path.split(/[/\\]/).some((part) => CLUTTER.test(part));
}

/** These paths are later written on a worker's host. */
export function checkedPath(path: string): string {
  const parts = path.normalize('NFC').split(/[/\\]/);
  const escapes = parts[0] === '' || /^[a-z]:/i.test(path) || parts.includes('..');
  const shown = JSON.stringify(truncate(path, 200));
  if (escapes) throw new Refusal('invalid', `The path ${shown} leads out of the skill's folder.`);
  if (/\p{Cc}/u.test(path) || Buffer.byteLength(path) > 1000 || parts.some((part) => Buffer.byteLength(part) > 255)) {
    throw new Refusal('invalid', `The path ${shown} is too long, or has a control character. Rename it.`);
  }
  return parts.filter((part) => part !== '' && part !== '.').join('/');
}

/** A link is followed only within the folder, so that one in a downloaded skill cannot fetch a private file. */
export async function readFolder(folder: string): Promise<{ files: SkillFile[]; skippedLinks: string[] }> {
  const root = await realpath(folder);
  const bundle = new Bundle();
  const skippedLinks: string[] = [];

  async function walk(real: string, prefix: string, above: string[]): Promise<void> {
    for (const name of (await readdir(real)).filter((entry) => !isClutter(entry))) {
      const target = await realpath(join(real, name)).catch(() => '');
      if (!target.startsWith(root + sep) || above.includes(target)) {
        skippedLinks.push(prefix + name);
        continue;
      }
      const found = await stat(target);
      if (found.isDirectory()) await walk(target, `${prefix}${name}/`, [...above, target]);
      if (!found.isFile()) continue;
      bundle.reserve(found.size);
      bundle.add(prefix + name, await readFile(target));
    }
  }
  await walk(root, '', []);
  return { files: bundle.files, skippedLinks };
}
