import { posix } from 'node:path';
import { WORKSPACE } from '../../contracts/sandbox-protocol-constants.ts';
import { withoutAlias } from '../../contracts/user-data.ts';
import { Refusal } from '../platform/errors.ts';

/** The names from the top down, of a path that is relative to /workspace or absolute under it. */
export function splitPath(path: string): string[] {
  const whole = withoutAlias(posix.resolve(WORKSPACE, path));
  if (whole !== WORKSPACE && !whole.startsWith(`${WORKSPACE}/`)) {
    throw new Refusal('invalid', `${path} is outside ${WORKSPACE}. Only files in that folder are saved.`);
  }
  return whole.split('/').slice(2);
}

export function absolute(path: string): string {
  return path === '' ? WORKSPACE : `${WORKSPACE}/${path}`;
}

/** Of a relative path, from the top folder, which is '', down to its parent. */
export function foldersAbove(path: string): string[] {
  const folders = path === '' ? [] : [''];
  for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1)) folders.push(path.slice(0, end));
  return folders;
}
