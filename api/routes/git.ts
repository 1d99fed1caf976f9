import { z } from 'zod';
import { IdParams } from '../../contracts/common.ts';
import { ConnectGitAccount, GitAccount } from '../../contracts/git.ts';
import { checkGitAccount, connectGitAccount, disconnectGitAccount, listGitAccounts } from '../../core/git/accounts.ts';
import { NO_CONTENT, type Routes } from '../routes.ts';

export const gitRoutes: Routes = (api, services) => {
  api.get(
    '/git-accounts',
    {
      schema: {
        operationId: 'listGitAccounts',
        summary: 'List the git hosts that you have connected',
        response: { 200: z.array(GitAccount) },
      },
    },
    ({ actor }) => listGitAccounts(services.db, actor),
  );

  api.post(
    '/git-accounts',
    {
      schema: {
        operationId: 'connectGitAccount',
        summary: 'Connect a git host with your token, or replace the token',
        body: ConnectGitAccount,
        response: { 200: GitAccount },
      },
    },
    ({ actor, body }) => connectGitAccount(services, actor, body),
  );

  api.post(
    '/git-accounts/:id/check',
    {
      schema: {
        operationId: 'checkGitAccount',
        summary: 'Ask the host whether it still takes the token',
        params: IdParams,
        response: { 200: GitAccount },
      },
    },
    ({ actor, params }) => checkGitAccount(services, actor, params.id),
  );

  api.delete(
    '/git-accounts/:id',
    {
      schema: {
        operationId: 'disconnectGitAccount',
        summary: 'Disconnect a git host, and delete its token',
        params: IdParams,
        response: NO_CONTENT,
      },
    },
    async ({ actor, params }, reply) => {
      await disconnectGitAccount(services.db, actor, params.id);
      return reply.status(204).send();
    },
  );
};
