import { Option } from 'commander';
import type { AccountScope, Client, InstallConnector } from '../../client/index.ts';
import { collect, type Cli } from '../command.ts';
import { connect } from '../connect.ts';
import { connectAccount, findConnector } from '../connector-account.ts';
import { UsageError } from '../exit.ts';
import { readText } from '../local-files.ts';
import { formatTable, print, printJson, report } from '../output.ts';
import { readVariable } from '../secret-values.ts';

interface AddOptions extends Pick<InstallConnector, 'description' | 'transport' | 'auth' | 'template'> {
  env?: string[];
  clientId?: string;
  clientSecretFromEnv?: string;
  credentials?: AccountScope;
  enable: boolean;
  replace?: boolean;
}

const whose = (flags: string, description: string): Option =>
  new Option(flags, description).choices(['member', 'workspace', 'organization']);
const credentialsOption = (): Option => whose('--credentials <whose>', 'whose account runs use (default: member)');
const scopeOption = (): Option =>
  whose('--scope <whose>', 'whose account it is (default: as the workspace has chosen)');

export function addConnectorCommands(program: Cli): void {
  const connectors = program.sub('connectors', 'Give the agent the tools of MCP servers');

  connectors.ls('List them', (client) => client.connectors.list(), {
    NAME: ({ name }) => name,
    SERVER: ({ server }) => server,
    CREDENTIALS: ({ credentials, kind }) => (kind === 'remote' && credentials) || '-',
    TOOLS: ({ toolCount }) => toolCount ?? '-',
    STATUS: ({ status }) => status.replace('_', ' '),
  });

  connectors
    .sub('catalog', 'List the servers that can be added by name alone')
    .table((client) => client.connectors.catalog(), {
      NAME: ({ name }) => name,
      GIVES: ({ settings }) => settings.description,
    });

  connectors
    .sub('add <name>', 'Install one for the organization, and enable it here')
    .argument('[server...]', 'its address, or its command after `--`; left out, the name is one of the catalog')
    .option('--template <name>', 'start from this entry of the catalog')
    .option('--description <text>', 'what the model should know it is good for')
    .choice('--transport <kind>', 'by default, whichever it speaks', ['http', 'sse'])
    .choice('--auth <kind>', 'never call it without such a grant', ['oauth', 'headers'])
    .option('--client-id <id>', 'an OAuth client that you have registered there')
    .option('--client-secret-from-env <variable>', "take that client's secret from this variable")
    .option('--env <NAME=VALUE>', "a command's variable; repeat for more", collect)
    .addOption(credentialsOption())
    .option('--no-enable', 'only install it')
    .option('--replace', 'replace the settings of one that is installed')
    .action(add);

  connectors
    .sub('import', 'Install and enable the servers of an `mcpServers` block')
    .argument('[file]', 'by default, standard input')
    .option('--json', 'print one JSON array')
    .action(importBlock);

  connectors
    .sub('enable <name>', 'Enable it in this workspace')
    .addOption(credentialsOption())
    .remote(async (client, name: string, { credentials }: { credentials?: AccountScope }) => {
      await client.connectors.enable(name, credentials ?? (await findConnector(client, name)).credentials ?? undefined);
      report(`Enabled ${name}.`);
    });

  connectors.sub('disable <name>', 'Disable it in this workspace').remote(async (client, name: string) => {
    await client.connectors.disable(name);
    report(`Disabled ${name}.`);
  });

  connectors
    .sub('connect <name>', 'Connect an account, with OAuth or with headers')
    .addOption(scopeOption())
    .option(
      '--header <NAME[=VARIABLE]>',
      'a header, with its value from that variable or standard input; repeat for more',
      collect,
    )
    .remote(connectAccount);

  connectors
    .sub('disconnect <name>', 'Delete the grant of an account')
    .addOption(scopeOption())
    .remote(async (client, name: string, { scope }: { scope?: AccountScope }) => {
      await client.connectors.revoke(name, scope ?? (await findConnector(client, name)).credentials ?? 'member');
      report(`Disconnected ${name}.`);
    });

  connectors
    .sub('test <name>', 'Connect as your runs would, and list its tools')
    .option('--json', 'print one JSON object')
    .remote(test);

  connectors
    .sub('rm <name>', 'Uninstall it from every workspace, with its grants')
    .remote(async (client, name: string) => {
      await client.connectors.uninstall(name);
      report(`Uninstalled ${name}.`);
    });
}

async function add(name: string, [first, ...args]: string[], options: AddOptions): Promise<void> {
  const { description, transport, auth, clientId, clientSecretFromEnv, env } = options;
  const isUrl = /^https?:\/\//i.test(first ?? '');
  if (isUrl && args.length > 0) throw new UsageError('An address takes no further arguments.');
  const { connectors } = await connect();
  const old = (await connectors.list()).find((installed) => installed.name === name);
  if (old && !options.replace) {
    throw new Error(
      `${name} is installed already. Enable it with \`perdure connectors enable ${name}\`, or pass --replace.`,
    );
  }
  const installed = await connectors.install(name, {
    seen: old?.settings ?? null,
    ...(first === undefined ? {} : isUrl ? { url: first } : { command: first, args }),
    template: options.template ?? (first === undefined ? name : undefined),
    description,
    transport,
    auth,
    env: env && Object.fromEntries(env.map(splitVariable)),
    oauth: clientId ? { clientId } : undefined,
    clientSecret: clientSecretFromEnv && readVariable(clientSecretFromEnv),
  });
  if (!options.enable) return report(`Installed ${name}.`);
  const { status } = await connectors.enable(name, options.credentials ?? installed.credentials ?? undefined);
  report(`Added ${name}. Next: perdure connectors ${status === 'needs_grant' ? 'connect' : 'test'} ${name}`);
}

function splitVariable(written: string): [string, string] {
  const at = written.indexOf('=');
  if (at < 1) throw new UsageError('Write --env as NAME=VALUE.');
  return [written.slice(0, at), written.slice(at + 1)];
}

async function importBlock(file: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const block = await readText(file ?? '-');
  const imported = await (await connect()).connectors.import(block);
  if (json) printJson(imported);
  for (const { source, name, notes } of json ? [] : imported) {
    print([name ? `Added ${name}.` : `Left out ${source}.`, ...notes].join(' '));
  }
  if (imported.every(({ name }) => !name)) throw new Error('Nothing was imported.');
}

async function test(client: Client, name: string, { json }: { json?: boolean }): Promise<void> {
  const result = await client.connectors.test(name);
  if (json) printJson(result);
  if (result.problem) throw new Error(result.problem);
  if (json) return;
  report(`Connected to ${result.server}.`);
  const rows = [
    ...result.tools.map((tool) => [tool.name, tool.readOnly ? 'reads' : 'may change things']),
    ...result.setAside.map((tool) => [tool.name, `set aside: ${tool.reason}`]),
  ];
  print(formatTable([['TOOL', 'EFFECT'], ...rows]));
}
