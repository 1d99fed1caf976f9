import { Option, type Command } from 'commander';
import type { SecretScope } from '../../client/index.ts';
import { connect } from '../connect.ts';
import { UsageError } from '../exit.ts';
import { collect } from '../options.ts';
import { formatTable, print, printJson, report } from '../output.ts';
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

export function addSecretCommands(program: Command): void {
  const secrets = program.command('secrets').description('Give the agent credentials that it can use and never see');

  secrets
    .command('ls', { isDefault: true })
    .description('List them, without their values')
    .option('--json', 'print one JSON array')
    .action(async ({ json }: { json?: boolean }) => {
      const all = await (await connect()).secrets.list();
      if (json) return printJson(all);
      const rows = all.map(({ name, scope, hosts, allowHttp, headers, lastUsedAt }) => [
        name,
        scope,
        hosts.join(', ') + (allowHttp ? ' (also HTTP)' : ''),
        headers.join(', '),
        lastUsedAt ?? 'never',
      ]);
      print(formatTable([['NAME', 'SCOPE', 'HOSTS', 'HEADERS', 'LAST USED'], ...rows]));
    });

  secrets
    .command('set')
    .description('Create a secret or change its value, which is read from standard input')
    .argument('<name>', "the sandbox's variable, such as GITHUB_TOKEN")
    .option('--host <host>', 'a host that may receive it; repeat for more', collect)
    .option('--header <name>', 'a header that may carry it; repeat for more (default: authorization)', collect)
    .option('--allow-http', 'also send it unencrypted')
    .option('--no-allow-http', 'send it only over HTTPS')
    .option('--from-env <variable>', 'take the value from this variable')
    .addOption(scopeOption())
    .action(setSecret);

  secrets
    .command('rm')
    .description('Delete a secret')
    .argument('<name>')
    .addOption(scopeOption())
    .action(async (name: string, { scope }: { scope: SecretScope }) => {
      await (await connect()).secrets.delete(scope, name);
      report(`Deleted ${name}.`);
    });

  secrets
    .command('rotate-key')
    .description("Encrypt all stored credentials anew, under the installation's next key")
    .action(async () => {
      const { rotateKey } = await import('../stack/rotate-key.ts');
      const { reencrypted, problems } = await rotateKey(await connect(), report);
      report(`Values encrypted anew: ${reencrypted}.`);
      if (problems.length > 0) throw new Error(problems.join('\n'));
    });
}

/** What is not given stays as it was. */
async function setSecret(name: string, { scope, host, header, allowHttp, fromEnv }: SetOptions): Promise<void> {
  const { secrets } = await connect();
  const old = (await secrets.list()).find((secret) => secret.scope === scope && secret.name === name);
  const hosts = host ?? old?.hosts;
  if (!hosts) throw new UsageError(`Say where ${name} may be sent, as in --host api.example.com.`);
  const value = fromEnv ? readVariable(fromEnv) : await readWithoutEcho(`Value of ${name}: `);
  const reach = { hosts, headers: header ?? old?.headers, allowHttp: allowHttp ?? old?.allowHttp };
  const seen = old ? { hosts: old.hosts, headers: old.headers, allowHttp: old.allowHttp } : null;
  await secrets.set(scope, name, { value, ...reach, seen });
  report(`Stored. In a sandbox, $${name} stands for it in requests to ${hosts.join(', ')}.`);
}
