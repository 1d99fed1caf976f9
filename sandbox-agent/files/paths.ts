import { resolve } from 'node:path';
import { WORKSPACE } from '../../contracts/sandbox-protocol-constants.ts';
import { withoutAlias } from '../../contracts/user-data.ts';
import { Failure, systemCode, toFailure } from '../failure.ts';
import { findLookAlike, nearestPaths } from './similar-names.ts';

/** A path as the model means it. Nothing is confined here: the sandbox is the boundary, as it is for commands. */
export function resolvePath(path: string): string {
  if (path.includes('\0')) throw new Failure('invalid', 'A path cannot hold a NUL character.');
  return withoutAlias(resolve(WORKSPACE, path.replace(/^~(?=\/|$)/, WORKSPACE)));
}

/** Runs `work` on the file that is meant, and words a system error as "Cannot <verb> <path>: <cause>." */
export async function withPath<Result>(
  verb: string,
  given: string,
  work: (path: string) => Promise<Result>,
): Promise<Result> {
  const path = await findLookAlike(resolvePath(given));
  try {
    return await work(path);
  } catch (error) {
    const failure = toFailure(error, `${verb} ${path}`);
    const nearest = systemCode(error) === 'ENOENT' ? await nearestPaths(path) : [];
    if (nearest.length === 0) throw failure;
    throw new Failure(failure.code, `${failure.message} Nearest: ${nearest.map(spellOut).join(', ')}`);
  }
}

/** As JSON, with what cannot be seen escaped, so that the model can tell two names apart and copy one. */
function spellOut(path: string): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(path).replaceAll(/[^\S ]|[\u0300-\u036f\u200b-\u200f]/g, escape);
}
