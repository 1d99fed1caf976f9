import type { Client } from '../client/index.ts';
import type { Cli } from './command.ts';

export interface SandboxChoice {
  conversation?: string;
  sandbox?: string;
}

export function withSandboxChoice(command: Cli): Cli {
  return command
    .option('-c, --conversation <id>', "use this conversation's sandbox instead of your own")
    .option('--sandbox <id>', 'use this sandbox');
}

export async function chooseSandbox(client: Client, { conversation, sandbox }: SandboxChoice): Promise<string> {
  const sandboxId =
    sandbox ??
    (conversation ? (await client.conversations.get(conversation)).sandboxId : (await client.sandboxes.list())[0]?.id);
  if (!sandboxId) throw new Error('You have no sandbox yet. Your first `perdure run` makes one.');
  return sandboxId;
}
