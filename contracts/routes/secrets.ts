import { z } from 'zod';
import { withSeen } from '../common.ts';
import { ConnectGitAccount, GitAccount } from '../git.ts';
import { route } from '../route.ts';
import { Redaction, RedactionLevel, Reencryption, Secret, SecretParams, SetSecret } from '../secrets.ts';
import { SETTINGS } from '../settings.ts';

export const secrets = {
  list: route('GET /secrets', {
    id: 'listSecrets',
    summary: "List the organization's, the workspace's and your own secrets, without their values",
    returns: z.array(Secret),
  }),
  set: route('PUT /secrets/:scope/:name', {
    id: 'setSecret',
    summary: 'Create or replace a secret',
    params: SecretParams,
    body: withSeen(SetSecret),
    returns: Secret,
  }),
  delete: route('DELETE /secrets/:scope/:name', {
    id: 'deleteSecret',
    summary: 'Delete a secret',
    params: SecretParams,
  }),
  redaction: route('GET /redaction', {
    id: 'getRedaction',
    summary: 'Get the patterns that are redacted from tool output',
    returns: Redaction,
  }),
  setRedaction: route('PUT /redaction/:level', {
    id: 'setRedaction',
    summary: "Replace the workspace's or the organization's",
    params: z.object({ level: RedactionLevel }),
    body: withSeen(SETTINGS.redaction.schema),
    positional: 'patterns',
    returns: Redaction,
  }),
  reencrypt: route('POST /secrets/reencrypt', {
    id: 'reencryptSecrets',
    summary: 'Move all that the installation has encrypted to its newest key',
    returns: Reencryption,
    repeatable: true,
  }),
};

/** The caller's own accounts at git hosts. */
export const git = {
  list: route('GET /git-accounts', {
    id: 'listGitAccounts',
    summary: 'List the git hosts that you have connected',
    returns: z.array(GitAccount),
  }),
  connect: route('POST /git-accounts', {
    id: 'connectGitAccount',
    summary: 'Connect a git host with your token, or replace the token',
    body: ConnectGitAccount,
    returns: GitAccount,
    repeatable: true,
  }),
  /** Rejects, with the cause, unless the host still takes the token. */
  check: route('POST /git-accounts/:id/check', {
    id: 'checkGitAccount',
    summary: 'Ask the host whether it still takes the token',
    returns: GitAccount,
    repeatable: true,
  }),
  disconnect: route('DELETE /git-accounts/:id', {
    id: 'disconnectGitAccount',
    summary: 'Disconnect a git host, and delete its token',
  }),
};
