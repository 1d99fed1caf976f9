import type { Command } from 'commander';
import { chooseSandbox, withSandboxChoice, type SandboxChoice } from '../choose-sandbox.ts';
import { connect } from '../connect.ts';
import { UsageError } from '../exit.ts';
import { formatTable, print, printable, printJson, report } from '../output.ts';

type Options = SandboxChoice & { json?: boolean; path?: string };

export function addPreviewCommands(program: Command): void {
  const previews = program.command('previews').description('Open the servers of a sandbox in a browser');

  withSandboxChoice(previews.command('ls', { isDefault: true }))
    .description("List a sandbox's previews")
    .option('--json', 'print one JSON array')
    .action(async (options: Options) => {
      const { client, sandboxId } = await chooseSandbox(options);
      const all = await client.previews.list(sandboxId);
      if (options.json) return printJson(all);
      const rows = all.map(({ id, port, path, title }) => [id, String(port), printable(path), printable(title ?? '')]);
      print(formatTable([['PREVIEW', 'PORT', 'PATH', 'TITLE'], ...rows]));
    });

  withSandboxChoice(previews.command('open'))
    .description('Print a link to a port, which becomes a preview if it is none')
    .argument('[port]', 'by default, the one shown last')
    .option('--path <path>', 'the page to open')
    .option('--json', 'print {url, expiresAt}')
    .action(open);

  previews
    .command('remove')
    .description("Close a preview's port to browsers")
    .argument('<preview>')
    .action(async (id: string) => {
      await (await connect()).previews.remove(id);
      report('Removed. Its server is still running.');
    });
}

async function open(port: string | undefined, { json, path, ...choice }: Options): Promise<void> {
  if (port && !/^\d+$/.test(port)) throw new UsageError(`A port is a number, such as 5173, and not "${port}".`);
  const { client, sandboxId } = await chooseSandbox(choice);
  const known = (await client.previews.list(sandboxId)).find((each) => !port || each.port === Number(port));
  if (!known && !port) throw new UsageError('This sandbox has no preview yet. Name a port, such as 5173.');
  const { id } = known ?? (await client.previews.add(sandboxId, { port: Number(port) }));
  const link = await client.previews.open(id, { path });
  if (json) return printJson(link);
  print(link.url);
  report(`It works once, until ${link.expiresAt}.`);
}
