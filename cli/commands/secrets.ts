import { Option } from 'commander';
import type { Client, SecretScope } from '../../client/index.ts';
import { collect, type Cli } from '../command.ts';
import { UsageError } from '../exit.ts';
import { report } from '../output.ts';
import { readVariable, readWithoutEcho } from '../secret-values.ts';

interface SetOptions {
  scope: SecretScope;
  host?: string[];
  header?: string[];
  allowHttp?: boolean;
  fromEnv?: string;
}

const scopeOption = (): Option =>
  new Option('--scope <scope>', 'whose it is; `member` means yours alone')
    .choices(['organization', 'workspace', 'member'])
    .default('workspace');

export function addSecretCommands(program: Cli): void {
  const secrets = program.sub('secrets', 'Give the agent credentials that it can use and never see');

  secrets.ls('List them, without their values', (client) => client.secrets.list(), {
    NAME: ({ name }) => name,
    SCOPE: ({ scope }) => scope,
    HOSTS: ({ hosts, allowHttp }) => hosts.join(', ') + (allowHttp ? ' (also HTTP)' : ''),
    HEADERS: ({ headers }) => headers.join(', '),
    'LAST USED': ({ lastUsedAt }) => lastUsedAt ?? 'never',
  });

  secrets
    .sub('set', 'Create a secret or change its value, which is read from standard input')
    .argument('<name>', "the sandbox's variable, such as GITHUB_TOKEN")
    .option('--host <host>', 'a host that may receive it; repeat for more', collect)
    .option('--header <name>', 'a header that may carry it; repeat for more (default: authorization)', collect)
    .option('--allow-http', 'also send it unencrypted')
    .option('--no-allow-http', 'send it only over HTTPS')
    .option('--from-env <variable>', 'take the value from this variable')
    .addOption(scopeOption())
    .remote(setSecret);

  secrets
    .sub('rm <name>', 'Delete a secret')
    .addOption(scopeOption())
    .remote(async (client, name: string, { scope }: { scope: SecretScope }) => {
      await client.secrets.delete(scope, name);
      report(`Deleted ${name}.`);
    });

  secrets
    .sub('rotate-key', "Encrypt all stored credentials anew, under the installation's next key")
    .remote(async (client) => {
      const { rotateKey } = await import('../stack/rotate-key.ts');
      const { reencrypted, problems } = await rotateKey(client, report);
      report(`Values encrypted anew: ${reencrypted}.`);
      if (problems.length > 0) throw new Error(problems.join('\n'));
    });
}

/** What is not given stays as it was. */
async function setSecret(
  { secrets }: Client,
  name: string,
  { scope, host, header, allowHttp, fromEnv }: SetOptions,
): Promise<void> {
  const old = (await secrets.list()).find((secret) => secret.scope === scope && secret.name === name);
  const hosts = host ?? old?.hosts;
  if (!hosts) throw new UsageError(`Say where ${name} may be sent, as in --host api.example.com.`);
  const value = fromEnv ? readVariable(fromEnv) : await readWithoutEcho(`Value of ${name}: `);
  const reach = { hosts, headers: header ?? old?.headers, allowHttp: allowHttp ?? old?.allowHttp };
  const seen = old ? { hosts: old.hosts, headers: old.headers, allowHttp: old.allowHttp } : null;
  await secrets.set(scope, name, { value, ...reach, seen });
  report(`Stored. In a sandbox, $${name} stands for it in requests to ${hosts.join(', ')}.`);
}
