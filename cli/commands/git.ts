import type { Client, GitAccount, GitHostKind } from '../../client/index.ts';
import type { Cli } from '../command.ts';
import { UsageError } from '../exit.ts';
import { report } from '../output.ts';
import { readVariable, readWithoutEcho } from '../secret-values.ts';

interface ConnectOptions {
  kind?: GitHostKind;
  name?: string;
  email?: string;
  fromEnv?: string;
}

export function addGitCommands(program: Cli): void {
  const git = program.sub('git', 'Let the agent clone, push and open pull requests as you');

  git.ls('List the hosts that you have connected', (client) => client.git.list(), {
    HOST: ({ url }) => url,
    KIND: ({ kind }) => kind,
    ACCOUNT: ({ login }) => login,
    'COMMITS AS': authorOf,
    'LAST USED': ({ lastUsedAt }) => lastUsedAt ?? 'never',
  });

  git
    .sub('connect', 'Connect a host, or replace its token, which is read from standard input')
    .argument('<host>', 'such as github.com or https://git.example.com')
    .choice('--kind <kind>', 'for a host of your own; Forgejo is gitea', ['github', 'gitlab', 'gitea'])
    .option('--name <name>', "the author of commits (default: the account's)")
    .option('--email <address>', "the author's address (default: the account's)")
    .option('--from-env <variable>', 'take the token from this variable')
    .remote(async (client, url: string, { kind, name, email, fromEnv }: ConnectOptions) => {
      const token = fromEnv ? readVariable(fromEnv) : await readWithoutEcho(`Token for ${url}: `);
      const account = await client.git.connect({ url, kind, token, authorName: name, authorEmail: email });
      report(`Connected ${account.url} as ${account.login}. Commits are by ${authorOf(account)}.`);
    });

  git.sub('check <host>', 'Ask a host whether it still takes your token').remote(async (client, host: string) => {
    const { url, login } = await client.git.check((await findAccount(client, host)).id);
    report(`${url} takes the token of ${login}.`);
  });

  git.sub('disconnect <host>', 'Disconnect a host, and delete its token').remote(async (client, host: string) => {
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
