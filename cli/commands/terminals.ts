import type { AttachedTerminal, Client, TerminalSize } from '../../client/index.ts';
import { chooseSandbox, withSandboxChoice, type SandboxChoice } from '../choose-sandbox.ts';
import type { Cli } from '../command.ts';
import { interruption } from '../exit.ts';
import { report } from '../output.ts';

/** Ctrl-], as in telnet. */
const DETACH_KEY = '\u001D';

export function addTerminalCommands(sandbox: Cli): void {
  withSandboxChoice(sandbox.sub('shell', 'Open a shell in a sandbox; Ctrl-] leaves it running'))
    .argument('[sandbox]', 'by default, your own')
    .option('--attach <terminal>', 'return to a shell that is running')
    .remote(async (client, id: string | undefined, { attach, ...choice }: SandboxChoice & { attach?: string }) => {
      if (attach) return runShell(client, attach);
      const sandboxId = await chooseSandbox(client, { sandbox: id, ...choice });
      await runShell(client, (await client.terminals.open(sandboxId, ownSize())).id);
    });

  const terminals = sandbox.sub('terminals', 'List and close your shells');
  withSandboxChoice(terminals.sub('ls', 'List your shells in a sandbox', { isDefault: true })).table(
    async (client, choice: SandboxChoice) => client.terminals.list(await chooseSandbox(client, choice)),
    { TERMINAL: ({ id }) => id, OPENED: ({ createdAt }) => createdAt },
  );
  terminals.sub('close <terminal>', 'End a shell, with all its jobs').remote(async (client, id: string) => {
    await client.terminals.close(id);
    report('Closed.');
  });
}

/** Ends with the shell's own exit status. */
async function runShell(client: Client, id: string): Promise<void> {
  const { stdin, stdout } = process;
  let wasConnected = false;
  const shell = client.terminals.attach(id, {
    onOutput: (output) => new Promise((resolve) => stdout.write(output, () => resolve())),
    onConnection(connected) {
      if (wasConnected) report(connected ? '\rConnected again.\r' : '\r\nThe connection broke. Trying again…\r');
      wasConnected = true;
    },
  });
  interruption().addEventListener('abort', () => shell.detach());
  passKeys(shell);
  const exitCode = await shell.ended.finally(() => {
    if (stdin.isTTY) stdin.setRawMode(false);
    stdin.destroy();
  });
  if (exitCode === undefined) report(`\nThe shell runs on. \`perdure sandbox shell --attach ${id}\` returns to it.`);
  process.exitCode = exitCode;
}

function passKeys(shell: AttachedTerminal): void {
  const { stdin, stdout } = process;
  const resize = (): void => shell.resize(ownSize());
  if (stdout.isTTY) resize();
  stdout.on('resize', resize);
  if (stdin.isTTY) stdin.setRawMode(true);
  stdin.on('data', (keys: Buffer) =>
    stdin.isTTY && keys.toString() === DETACH_KEY ? shell.detach() : shell.write(keys),
  );
  // Piped commands end the shell when they end.
  stdin.on('end', () => shell.write('\nexit\n'));
}

function ownSize(): TerminalSize {
  return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
}
