import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Delivery, WebhookEvent } from '../../client/index.ts';
import { addSecretCommand, ifFound, secretFrom, withLogOptions, type LogOptions } from '../automations.ts';
import { connect } from '../connect.ts';
import { UsageError } from '../exit.ts';
import { addListing } from '../listing.ts';
import { collect } from '../options.ts';
import { formatTable, print, printJson, report } from '../output.ts';

interface SetOptions {
  url?: string;
  event?: WebhookEvent[];
  secretFromEnv?: string;
  json?: boolean;
}

const TEST_PATIENCE_MS = 30_000;

export function addWebhookCommands(program: Command): void {
  const webhooks = program.command('webhooks').description('Tell other systems about runs, approvals and results');
  const named = (name: string, description: string): Command =>
    webhooks.command(name).description(description).argument('<name>');

  addListing(webhooks, 'List them', (client) => client.webhooks.list(), {
    NAME: ({ name }) => name,
    STATUS: ({ status }) => status,
    LAST: ({ last }) => last?.status ?? '',
    URL: ({ url }) => url,
    EVENTS: ({ events }) => events.join(', '),
  });

  named('set', 'Add one and print its secret, or change what is given')
    .option('--url <url>', 'where to post')
    .option('--event <type>', 'such as run.failed; repeat for more', collect)
    .option('--secret-from-env <variable>', 'use the secret in this variable')
    .option('--json', 'print one JSON object')
    .action(setWebhook);

  addSecretCommand(webhooks, 'Replace its secret, and print the new one', (client, name, secret) =>
    client.webhooks.replaceSecret(name, secret),
  );

  named('test', 'Send a test event, and report the answer').action(testWebhook);

  withLogOptions(webhooks.command('deliveries'))
    .description('List what was sent to it')
    .action(async (name: string, { limit, json }: LogOptions) => {
      const { items } = await (await connect()).webhooks.deliveries(name, { limit });
      if (json) return printJson(items);
      print(formatTable([['ID', 'TIME', 'TYPE', 'STATUS', 'ATTEMPTS', 'LAST ERROR'], ...items.map(toRow)]));
    });

  named('redeliver', 'Send a delivery again now')
    .argument('<delivery>', 'an id from `deliveries`')
    .action(async (name: string, id: string) => {
      await (await connect()).webhooks.redeliver(name, id);
      report(`${id} is being sent.`);
    });

  for (const [command, method, description, done] of [
    ['pause', 'pause', 'Hold its deliveries', 'Paused'],
    ['resume', 'resume', 'End a pause, and send what has waited', 'Resumed'],
    ['rm', 'delete', 'Delete it with its log', 'Deleted'],
  ] as const) {
    named(command, description).action(async (name: string) => {
      await (await connect()).webhooks[method](name);
      report(`${done} ${name}.`);
    });
  }
}

function toRow({ id, createdAt, type, status, attempts }: Delivery): string[] {
  return [id, createdAt, type, status, String(attempts.length), attempts.at(-1)?.error ?? ''];
}

async function setWebhook(name: string, options: SetOptions): Promise<void> {
  const { webhooks } = await connect();
  const old = await ifFound(webhooks.get(name));
  const { url = old?.url, event: events = old?.events } = options;
  if (!url) throw new UsageError('Say where to post with --url.');
  const definition = { name: old?.name ?? name, url, events: events?.filter(Boolean), secret: secretFrom(options) };
  const seen = old && { name: old.name, url: old.url, events: old.events };
  const webhook = await (old ? webhooks.change(old.id, { ...definition, seen }) : webhooks.create(definition));
  if (options.json) return printJson(webhook);
  report(`Saved ${name}. Try it with: perdure webhooks test ${name}`);
  if ('secret' in webhook && !definition.secret) print(String(webhook.secret));
}

async function testWebhook(name: string): Promise<void> {
  const { webhooks } = await connect();
  if ((await webhooks.get(name)).status === 'paused') throw new Error(`${name} is paused. Resume it first.`);
  const { id } = await webhooks.test(name);
  for (const end = Date.now() + TEST_PATIENCE_MS; Date.now() < end; await sleep(250)) {
    const { items } = await webhooks.deliveries(name, { limit: 200 });
    const attempt = items.find((delivery) => delivery.id === id)?.attempts[0];
    if (attempt?.error) throw new Error(attempt.error);
    if (attempt) return report(`The receiver answered ${attempt.httpStatus} in ${attempt.ms} ms.`);
  }
  throw new Error(`The test has not been sent yet. See: perdure webhooks deliveries ${name}`);
}
