import type { Client, Preview, PreviewLink } from '../../client/index.ts';
import { chooseSandbox, withSandboxChoice, type SandboxChoice } from '../choose-sandbox.ts';
import type { Cli } from '../command.ts';
import { UsageError } from '../exit.ts';
import { printLink, report } from '../output.ts';

type Options = SandboxChoice & { path?: string };

export function addPreviewCommands(program: Cli): void {
  const previews = program.sub('previews', 'Open the servers of a sandbox in a browser');

  withSandboxChoice(previews.sub('ls', "List a sandbox's previews", { isDefault: true })).table(list, {
    PREVIEW: ({ id }) => id,
    PORT: ({ port }) => port,
    PATH: ({ path }) => path,
    TITLE: ({ title }) => title,
  });

  withSandboxChoice(previews.sub('open', 'Print a link to a port, which becomes a preview if it is none'))
    .argument('[port]', 'by default, the one shown last')
    .option('--path <path>', 'the page to open')
    .result(open, printLink);

  previews.sub('remove <preview>', "Close a preview's port to browsers").remote(async (client, id: string) => {
    await client.previews.remove(id);
    report('Removed. Its server is still running.');
  });
}

async function list(client: Client, choice: SandboxChoice): Promise<Preview[]> {
  return client.previews.list(await chooseSandbox(client, choice));
}

async function open(client: Client, port: string | undefined, { path, ...choice }: Options): Promise<PreviewLink> {
  if (port && !/^\d+$/.test(port)) throw new UsageError(`A port is a number, such as 5173, and not "${port}".`);
  const sandboxId = await chooseSandbox(client, choice);
  const known = (await client.previews.list(sandboxId)).find((each) => !port || each.port === Number(port));
  if (!known && !port) throw new UsageError('This sandbox has no preview yet. Name a port, such as 5173.');
  const { id } = known ?? (await client.previews.add(sandboxId, { port: Number(port) }));
  return client.previews.open(id, { path });
}
