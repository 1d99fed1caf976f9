import type { ConnectGitAccount, GitAccount } from '../contracts/git.ts';
import { route, type Http } from './http.ts';

/** The caller's own accounts at git hosts. */
export interface GitAccounts {
  list(): Promise<GitAccount[]>;
  connect(account: ConnectGitAccount): Promise<GitAccount>;
  /** Rejects, with the cause, unless the host still takes the token. */
  check(id: string): Promise<GitAccount>;
  disconnect(id: string): Promise<void>;
}

export function git(http: Http): GitAccounts {
  return {
    list: () => http.json('GET', '/git-accounts'),
    connect: (json) => http.json('POST', '/git-accounts', { json, repeatable: true }),
    check: (id) => http.json('POST', route`/git-accounts/${id}/check`, { repeatable: true }),
    disconnect: (id) => http.json('DELETE', route`/git-accounts/${id}`),
  };
}
