import type { Command } from 'commander';
import type { Client } from '../client/index.ts';
import { connect } from './connect.ts';

export interface SandboxChoice {
  conversation?: string;
  sandbox?: string;
}

export function withSandboxChoice(command: Command): Command {
  return command
    .option('-c, --conversation <id>', "use this conversation's sandbox instead of your own")
    .option('--sandbox <id>', 'use this sandbox');
}

export async function chooseSandbox({
  conversation,
  sandbox,
}: SandboxChoice): Promise<{ client: Client; sandboxId: string }> {
  const client = await connect();
  const sandboxId =
    sandbox ??
    (conversation ? (await client.conversations.get(conversation)).sandboxId : (await client.sandboxes.list())[0]?.id);
  if (!sandboxId) throw new Error('You have no sandbox yet. Your first `perdure run` makes one.');
  return { client, sandboxId };
}
