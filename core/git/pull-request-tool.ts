import { z } from 'zod';
import { recordAudit } from '../audit/record.ts';
import { guardedFetch } from '../egress/fetch.ts';
import { Refusal } from '../platform/errors.ts';
import { defineTool, type Tool } from '../tools/tool.ts';
import { findAccounts, tokenOf, type GitDeps } from './accounts.ts';
import { locateRepository } from './addresses.ts';
import { HOSTS, openHostApi } from './hosts/api.ts';
import { canOpenPullRequests, isOwnSandbox, NO_TOKEN_HERE } from './setup.ts';

export const createOpenPullRequest = (deps: GitDeps): Tool =>
  defineTool({
    name: 'open_pull_request',
    description: 'Open a pull or merge request, as the person, for a branch that you have pushed.',
    input: z.object({
      repository: z.string().trim().min(1).max(500).describe("Its remote's address."),
      head: z.string().trim().min(1).max(300).describe('Your branch.'),
      base: z.string().trim().min(1).max(300).optional().describe('By default, the main branch.'),
      title: z.string().trim().min(1).max(240),
      body: z.string().max(60_000).optional(),
      draft: z.boolean().optional(),
    }),
    effect: 'external',
    isOffered: (_run, { git }) => canOpenPullRequests(git),
    title: ({ title }) => `Open a pull request: ${title}`,
    async run({ repository: remote, head, base: wantedBase, title, body = '', draft = false }, { caller, signal }) {
      const { db } = deps;
      if (!(await isOwnSandbox(db, caller))) throw new Refusal('forbidden', NO_TOKEN_HERE);
      const { account, path: repository } = locateRepository(await findAccounts(db, caller.memberId), remote);
      const host = HOSTS[account.kind];
      const api = openHostApi(
        { fetch: guardedFetch(deps, caller), signal },
        { ...account, token: tokenOf(deps, account) },
      );

      const base = wantedBase ?? (await host.defaultBranch(api, repository));
      const proposal = { repository, head, base, title, body, draft };
      const existing = await host.findOpen(api, proposal);
      const { number, url } = existing ?? (await host.open(api, proposal));
      if (!existing) await recordAudit(db, { ...caller, action: 'pull-request.opened', target: url });
      const branches = `from ${head} into ${base}`;
      return {
        text: existing
          ? `One ${branches} is open already, and was left as it is: ${url}`
          : `Opened ${url}, ${branches}.`,
        view: { kind: 'pull-request', url, number, repository, head, base },
      };
    },
  });
