import { setTimeout as sleep } from 'node:timers/promises';
import { Argument } from 'commander';
import type { Channel, ChannelLanguage, ChannelPlatform, Client, SetChannelInput } from '../../client/index.ts';
import { editablePart, FEISHU_SCOPES, slackManifest } from '../../contracts/channel-setup.ts';
import type { Cli } from '../command.ts';
import { connect } from '../connect.ts';
import { print, report } from '../output.ts';
import { readVariable, readWithoutEcho } from '../secret-values.ts';

interface AddOptions {
  name?: string;
  url?: string;
  language?: ChannelLanguage;
}

const FEISHU_VARIABLES = { appId: 'FEISHU_APP_ID', appSecret: 'FEISHU_APP_SECRET' };
const VARIABLES: Record<ChannelPlatform, Record<string, string>> = {
  slack: { botToken: 'SLACK_BOT_TOKEN', appToken: 'SLACK_APP_TOKEN' },
  feishu: FEISHU_VARIABLES,
  lark: FEISHU_VARIABLES,
};
const PATIENCE_MS = 60_000;

const platformArgument = (): Argument => new Argument('<platform>').choices(Object.keys(VARIABLES));

export function addChannelCommands(program: Cli): void {
  const channels = program.sub('channels', 'Reach the agent from Slack, Feishu or Lark');

  channels.ls('List them', (client) => client.channels.list(), {
    NAME: ({ name }) => name,
    PLATFORM: ({ platform }) => platform,
    BOT: ({ botName }) => botName,
    LINKED: ({ links }) => links.map(({ memberName }) => memberName).join(', '),
    STATUS: ({ status, problem }) => (problem ? `${status}: ${problem}` : status),
  });

  channels.sub('chats', 'The chats that your results can go to').ls('List them', listChats, {
    DESTINATION: ({ channel, id }) => `${channel}/${id}`,
    CHAT: ({ name }) => name,
  });

  channels
    .sub('manifest', "Print Slack's app manifest, or the scopes to import in Feishu and Lark")
    .addArgument(platformArgument())
    .action((platform: ChannelPlatform) => {
      print(JSON.stringify(platform === 'slack' ? slackManifest('Perdure') : FEISHU_SCOPES, null, 2));
    });

  channels
    .sub('add', 'Connect an app, or replace its credentials')
    .addArgument(platformArgument())
    .option('--name <name>', "default: the platform's")
    .option('--url <address>', "instead of the platform's public API")
    .choice('--language <language>', "of the bot's own words", ['en', 'zh'])
    .addHelpText(
      'after',
      '\nIt takes SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or FEISHU_APP_ID and FEISHU_APP_SECRET, and asks for what is not set.',
    )
    .action(add);

  for (const enabled of [false, true]) {
    channels
      .command(enabled ? 'enable <name>' : 'disable <name>')
      .description(enabled ? 'Connect a channel again' : 'Disconnect a channel, and keep its links')
      .remote(async (client, name: string) => {
        const seen = editablePart(await find(client, name));
        await client.channels.set(name, { ...seen, enabled, seen });
        report(enabled ? describe(await settled(client, name)) : `Disabled ${name}.`);
      });
  }

  channels.sub('rm <name>', 'Delete a channel, with its credentials and links').remote(async (client, name: string) => {
    await client.channels.remove(name);
    report(`Deleted ${name}.`);
  });

  channels.sub('link <name>', 'Print the message that links your chat account').result(
    (client, name: string) => client.channels.createLinkCode(name),
    ({ message }) => {
      report('Send this to the bot in a direct message, within 10 minutes:');
      print(message);
    },
  );

  channels
    .sub('unlink <name>', 'Unlink your chat account')
    .option('--member <id>', "someone else's instead")
    .remote(async (client, name: string, { member }: { member?: string }) => {
      await client.channels.unlink(name, member ?? (await client.account.me()).member.id);
      report('Unlinked.');
    });
}

async function add(platform: ChannelPlatform, { name = platform, url, language }: AddOptions): Promise<void> {
  const credentials: Record<string, string> = {};
  for (const [field, variable] of Object.entries(VARIABLES[platform])) {
    const ask = process.stdin.isTTY && !process.env[variable];
    credentials[field] = ask ? await readWithoutEcho(`${variable}: `) : readVariable(variable);
  }
  const client = await connect();
  const found = (await client.channels.list()).find((one) => one.name === name);
  const seen = found ? editablePart(found) : null;
  const old = seen?.platform === platform ? seen : undefined;
  const kept = { url: url ?? old?.url, language: language ?? old?.language };
  await client.channels.set(name, { platform, ...kept, ...credentials, seen } as SetChannelInput);
  report(`${describe(await settled(client, name))} Link your account with \`perdure channels link ${name}\`.`);
}

async function listChats(client: Client): Promise<{ channel: string; id: string; name: string }[]> {
  const own = { id: 'me', name: 'Your direct chat with the bot' };
  const channels = await client.channels.list();
  return channels.flatMap(({ name: channel, chats }) => [own, ...chats].map((chat) => ({ channel, ...chat })));
}

async function find(client: Client, name: string): Promise<Channel> {
  const channel = (await client.channels.list()).find((one) => one.name === name);
  if (!channel) throw new Error(`There is no channel ${name}. \`perdure channels\` lists them.`);
  return channel;
}

async function settled(client: Client, name: string): Promise<Channel> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(250)) {
    const channel = await find(client, name);
    if (channel.status === 'failed') throw new Error(`${name} is stored, but not connected. ${channel.problem}`);
    if (channel.status !== 'connecting') return channel;
  }
  throw new Error(`${name} is stored, but no worker has connected it yet. See \`perdure logs\`.`);
}

function describe({ name, botName }: Channel): string {
  return `${name} is connected as ${botName}.`;
}
