import { UPLOADS, WORKSPACE } from './sandbox-protocol-constants.ts';

/** Where skills that were written for other agents look for the person's files, and where that leads here. */
export const USER_DATA = {
  '/mnt/user-data/uploads': UPLOADS,
  '/mnt/user-data/outputs': `${WORKSPACE}/outputs`,
  '/mnt/user-data/workspace': WORKSPACE,
};

/** An absolute path by the name that snapshots, rules and the Files panel know. */
export function withoutAlias(path: string): string {
  const found = Object.entries(USER_DATA).find(([alias]) => `${path}/`.startsWith(`${alias}/`));
  return found ? found[1] + path.slice(found[0].length) : path;
}
