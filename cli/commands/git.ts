import { Option, type Command } from 'commander';
import type { Client, GitAccount, GitHostKind } from '../../client/index.ts';
import { connect } from '../connect.ts';
import { UsageError } from '../exit.ts';
import { addListing } from '../listing.ts';
import { report } from '../output.ts';
import { readVariable, readWithoutEcho } from '../secret-values.ts';

interface ConnectOptions {
  kind?: GitHostKind;
  name?: string;
  email?: string;
  fromEnv?: string;
}

export function addGitCommands(program: Command): void {
  const git = program.command('git').description('Let the agent clone, push and open pull requests as you');

  addListing(git, 'List the hosts that you have connected', (client) => client.git.list(), {
    HOST: ({ url }) => url,
    KIND: ({ kind }) => kind,
    ACCOUNT: ({ login }) => login,
    'COMMITS AS': authorOf,
    'LAST USED': ({ lastUsedAt }) => lastUsedAt ?? 'never',
  });

  git
    .command('connect')
    .description('Connect a host, or replace its token, which is read from standard input')
    .argument('<host>', 'such as github.com or https://git.example.com')
    .addOption(
      new Option('--kind <kind>', 'for a host of your own; Forgejo is gitea').choices(['github', 'gitlab', 'gitea']),
    )
    .option('--name <name>', "the author of commits (default: the account's)")
    .option('--email <address>', "the author's address (default: the account's)")
    .option('--from-env <variable>', 'take the token from this variable')
    .action(async (url: string, { kind, name, email, fromEnv }: ConnectOptions) => {
      const client = await connect();
      const token = fromEnv ? readVariable(fromEnv) : await readWithoutEcho(`Token for ${url}: `);
      const account = await client.git.connect({ url, kind, token, authorName: name, authorEmail: email });
      report(`Connected ${account.url} as ${account.login}. Commits are by ${authorOf(account)}.`);
    });

  git
    .command('check')
    .description('Ask a host whether it still takes your token')
    .argument('<host>')
    .action(async (host: string) => {
      const client = await connect();
      const { url, login } = await client.git.check((await findAccount(client, host)).id);
      report(`${url} takes the token of ${login}.`);
    });

  git
    .command('disconnect')
    .description('Disconnect a host, and delete its token')
    .argument('<host>')
    .action(async (host: string) => {
      const client = await connect();
      const { id, url } = await findAccount(client, host);
      await client.git.disconnect(id);
      report(`Disconnected ${url}. The token stays valid there until you revoke it.`);
    });
}

function authorOf({ authorName, authorEmail }: GitAccount): string {
  return `${authorName} <${authorEmail}>`;
}

async function findAccount(client: Client, address: string): Promise<GitAccount> {
  const host = URL.parse(address.includes('://') ? address : `https://${address}`)?.host;
  const account = (await client.git.list()).find(({ url }) => new URL(url).host === host);
  if (!account) throw new UsageError(`You have not connected ${address}. \`perdure git ls\` lists your hosts.`);
  return account;
}
