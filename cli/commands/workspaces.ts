import { InvalidArgumentError } from 'commander';
import type { Client, CreatedApiKey, KeyScope, Workspace } from '../../client/index.ts';
import type { Cli } from '../command.ts';
import { print, report } from '../output.ts';

export function addWorkspaceCommands(program: Cli): void {
  const workspaces = program.sub('workspaces', 'List and add workspaces and organizations');
  workspaces.ls('List your workspaces', (client) => client.workspaces.list(), {
    WORKSPACE: ({ id }) => id,
    NAME: ({ name }) => name,
    ORGANIZATION: ({ organizationName }) => organizationName,
    ROLE: ({ role }) => role,
  });
  workspaces
    .sub('add <name>', 'Add a workspace to the organization')
    .result((client, name: string) => client.workspaces.create(name), printAdded);
  workspaces
    .sub('add-organization <name>', 'Add an organization, with its first workspace')
    .result((client, name: string) => client.workspaces.createOrganization(name), printAdded);
  workspaces
    .sub('delete', 'Delete the workspace that your key belongs to, with all its data, for good')
    .argument('<name>', 'its name, as a confirmation')
    .remote(async (client, name: string) => {
      await client.workspaces.delete(name);
      report('Deleted. Its files are being removed.');
    });
  addKeyCommands(program);
}

interface KeyOptions {
  scope: KeyScope;
  days: number | 'never';
  workspace?: string;
}

function addKeyCommands(program: Cli): void {
  const keys = program.sub('keys', 'List, make and revoke API keys');
  keys.ls("List your keys or, as an admin, everyone's", (client) => client.keys.list(), {
    KEY: ({ id }) => id,
    NAME: ({ name }) => name,
    SCOPE: ({ scope }) => scope,
    EXPIRES: ({ expiresAt }) => expiresAt ?? 'never',
    'LAST USED': ({ lastUsedAt }) => lastUsedAt ?? 'never',
  });
  keys
    .sub('add <name>', 'Make a key that acts as you, and print it this once')
    .choice('--scope <scope>', '', ['read', 'run', 'full'], 'run')
    .option('--days <days>', 'until it expires, or "never"', parseDays, 90)
    .option('--workspace <id>', 'for another workspace of yours; only for the local owner')
    .result(createKey, ({ key }) => print(key));
  keys
    .sub('revoke', 'Revoke a key; its open streams end at once')
    .argument('<key>', 'its id')
    .remote(async (client, id: string) => {
      await client.keys.revoke(id);
      report('Revoked.');
    });
}

function createKey(client: Client, name: string, { scope, days, workspace }: KeyOptions): Promise<CreatedApiKey> {
  const request = { name, scope, expiresInDays: days === 'never' ? null : days };
  return workspace ? client.workspaces.createKey(workspace, request) : client.keys.create(request);
}

function parseDays(text: string): number | 'never' {
  if (text === 'never') return text;
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number, or "never".');
  return Number(text);
}

function printAdded({ id }: Workspace): void {
  print(id);
  report(`To work in it here, set PERDURE_TOKEN to \`perdure keys add NAME --scope full --workspace ${id}\`.`);
}
