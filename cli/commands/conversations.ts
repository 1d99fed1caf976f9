import type { Client, Conversation } from '../../client/index.ts';
import { collect, type Cli } from '../command.ts';
import { listAll } from '../listing.ts';
import { print, report } from '../output.ts';
import { findMemberId } from './members.ts';

export function addConversationCommands(program: Cli): void {
  const conversations = program.sub('conversations', 'List, share, export and delete conversations');

  conversations.ls('List those that are not archived, the last active first', listConversations, {
    CONVERSATION: ({ id }) => id,
    KIND: ({ kind }) => kind,
    ACTIVE: ({ updatedAt }) => updatedAt,
    TITLE: ({ title }) => title,
  });

  conversations
    .sub('rename <conversation> <title>', 'Give a conversation a title')
    .remote(async (client, id: string, title: string) => {
      await client.conversations.change(id, { title });
    });

  conversations
    .sub('export <conversation>', 'Print a conversation as Markdown')
    .option('--json', 'as JSON instead')
    .remote(async (client, id: string, { json }: { json?: boolean }) => {
      const response = await client.conversations.export(id, json ? 'json' : 'markdown');
      process.stdout.write(await response.text());
    });

  conversations
    .sub('hand-over <conversation>', 'Turn a direct conversation into a group')
    .argument('<members...>', 'ids or email addresses')
    .option('--file <path>', 'a file or folder that follows; may be repeated', collect, [])
    .remote(async (client, id: string, members: string[], { file: paths }: { file: string[] }) => {
      const participantIds = await Promise.all(members.map((who) => findMemberId(client, who)));
      await client.conversations.handOver(id, { participantIds, paths });
      report('It is a group now.');
    });

  conversations.sub('share <conversation>', 'Print a link that shows anyone the conversation as it is now').result(
    (client, id: string) => client.shares.create(id),
    ({ url }) => print(url),
  );

  conversations
    .sub('unshare <conversation>', "Revoke all of a conversation's share links")
    .remote(async ({ shares }, id: string) => {
      const all = await shares.list(id);
      for (const share of all) await shares.revoke(share.id);
      report(`Links revoked: ${all.length}.`);
    });

  conversations
    .sub('delete <conversation>', 'Delete a conversation with its data, for everyone')
    .remote(async (client, id: string) => {
      await client.conversations.delete(id);
      report('Deleted.');
    });
}

function listConversations(client: Client): Promise<Conversation[]> {
  return listAll((page) => client.conversations.list(page));
}
