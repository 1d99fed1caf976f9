import { recordAudit } from '../audit/record.ts';
import { guardedFetch } from '../egress/fetch.ts';
import { Refusal } from '../platform/errors.ts';
import { findAccounts, tokenOf, type GitDeps } from './accounts.ts';
import { locateRepository } from './addresses.ts';
import { HOSTS, openHostApi } from './hosts/api.ts';
import type { Proposal, PullRequest } from './hosts/host.ts';
import { isOwnSandbox, NO_TOKEN_HERE } from './setup.ts';

/** `repository` is a remote, in any form. */
export type PullRequestInput = Omit<Proposal, 'base'> & { base?: string };

export interface OpenedPullRequest extends PullRequest {
  repository: string;
  base: string;
  /** One was open already for these branches, and is left as it was. */
  existed: boolean;
}

interface Caller {
  workspaceId: string;
  memberId: string;
  sandboxId: string;
  runId: string;
}

export async function openPullRequest(
  deps: GitDeps,
  caller: Caller,
  input: PullRequestInput,
  signal?: AbortSignal,
): Promise<OpenedPullRequest> {
  const { db } = deps;
  if (!(await isOwnSandbox(db, caller))) throw new Refusal('forbidden', NO_TOKEN_HERE);
  const { account, path: repository } = locateRepository(await findAccounts(db, caller.memberId), input.repository);
  const host = HOSTS[account.kind];
  const api = openHostApi({ fetch: guardedFetch(deps, caller), signal }, { ...account, token: tokenOf(deps, account) });

  const base = input.base ?? (await host.defaultBranch(api, repository));
  const proposal = { ...input, repository, base };
  const existing = await host.findOpen(api, proposal);
  const { number, url } = existing ?? (await host.open(api, proposal));
  if (!existing) await recordAudit(db, { ...caller, action: 'pull-request.opened', target: url });
  return { number, url, repository, base, existed: existing !== undefined };
}
