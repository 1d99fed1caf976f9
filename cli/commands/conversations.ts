import type { Command } from 'commander';
import type { Client, Conversation } from '../../client/index.ts';
import { connect } from '../connect.ts';
import { addListing, listAll } from '../listing.ts';
import { collect } from '../options.ts';
import { print, printJson, report } from '../output.ts';
import { findMemberId } from './members.ts';

export function addConversationCommands(program: Command): void {
  const conversations = program.command('conversations').description('List, share, export and delete conversations');
  const command = (name: string, description: string): Command =>
    conversations.command(name).description(description).argument('<conversation>');

  addListing(conversations, 'List those that are not archived, the last active first', listConversations, {
    CONVERSATION: ({ id }) => id,
    KIND: ({ kind }) => kind,
    ACTIVE: ({ updatedAt }) => updatedAt,
    // Others wrote it, so it must not drive the terminal.
    TITLE: ({ title }) => title.replaceAll(/\p{Cc}/gu, ' '),
  });

  command('rename', 'Give a conversation a title')
    .argument('<title>')
    .action(async (id: string, title: string) => {
      await (await connect()).conversations.change(id, { title });
    });

  command('export', 'Print a conversation as Markdown')
    .option('--json', 'as JSON instead')
    .action(async (id: string, { json }: { json?: boolean }) => {
      const response = await (await connect()).conversations.export(id, json ? 'json' : 'markdown');
      process.stdout.write(await response.text());
    });

  command('hand-over', 'Turn a direct conversation into a group')
    .argument('<members...>', 'ids or email addresses')
    .option('--file <path>', 'a file or folder that follows; may be repeated', collect, [])
    .action(async (id: string, members: string[], { file: paths }: { file: string[] }) => {
      const client = await connect();
      const participantIds = await Promise.all(members.map((who) => findMemberId(client, who)));
      await client.conversations.handOver(id, { participantIds, paths });
      report('It is a group now.');
    });

  command('share', 'Print a link that shows anyone the conversation as it is now')
    .option('--json', 'print the share')
    .action(async (id: string, { json }: { json?: boolean }) => {
      const share = await (await connect()).shares.create(id);
      if (json) printJson(share);
      else print(share.url);
    });

  command('unshare', "Revoke all of a conversation's share links").action(async (id: string) => {
    const { shares } = await connect();
    const all = await shares.list(id);
    for (const share of all) await shares.revoke(share.id);
    report(`Links revoked: ${all.length}.`);
  });

  command('delete', 'Delete a conversation with its data, for everyone').action(async (id: string) => {
    await (await connect()).conversations.delete(id);
    report('Deleted.');
  });
}

function listConversations(client: Client): Promise<Conversation[]> {
  return listAll((page) => client.conversations.list(page));
}
