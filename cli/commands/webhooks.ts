import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, WebhookEvent } from '../../client/index.ts';
import { addSecretCommand, ifFound, secretFrom, withLogOptions, type LogOptions } from '../automations.ts';
import { collect, type Cli } from '../command.ts';
import { UsageError } from '../exit.ts';
import { print, printJson, report } from '../output.ts';

interface SetOptions {
  url?: string;
  event?: WebhookEvent[];
  secretFromEnv?: string;
  json?: boolean;
}

const TEST_PATIENCE_MS = 30_000;

export function addWebhookCommands(program: Cli): void {
  const webhooks = program.sub('webhooks', 'Tell other systems about runs, approvals and results');

  webhooks.ls('List them', (client) => client.webhooks.list(), {
    NAME: ({ name }) => name,
    STATUS: ({ status }) => status,
    LAST: ({ last }) => last?.status,
    URL: ({ url }) => url,
    EVENTS: ({ events }) => events.join(', '),
  });

  webhooks
    .sub('set <name>', 'Add one and print its secret, or change what is given')
    .option('--url <url>', 'where to post')
    .option('--event <type>', 'such as run.failed; repeat for more', collect)
    .option('--secret-from-env <variable>', 'use the secret in this variable')
    .option('--json', 'print one JSON object')
    .remote(setWebhook);

  addSecretCommand(webhooks, 'Replace its secret, and print the new one', (client, name, secret) =>
    client.webhooks.replaceSecret(name, secret),
  );

  webhooks.sub('test <name>', 'Send a test event, and report the answer').remote(testWebhook);

  withLogOptions(webhooks.sub('deliveries', 'List what was sent to it')).table(
    async (client, name: string, { limit }: LogOptions) => (await client.webhooks.deliveries(name, { limit })).items,
    {
      ID: ({ id }) => id,
      TIME: ({ createdAt }) => createdAt,
      TYPE: ({ type }) => type,
      STATUS: ({ status }) => status,
      ATTEMPTS: ({ attempts }) => attempts.length,
      'LAST ERROR': ({ attempts }) => attempts.at(-1)?.error,
    },
  );

  webhooks
    .sub('redeliver <name>', 'Send a delivery again now')
    .argument('<delivery>', 'an id from `deliveries`')
    .remote(async (client, name: string, id: string) => {
      await client.webhooks.redeliver(name, id);
      report(`${id} is being sent.`);
    });

  for (const [command, method, description, done] of [
    ['pause', 'pause', 'Hold its deliveries', 'Paused'],
    ['resume', 'resume', 'End a pause, and send what has waited', 'Resumed'],
    ['rm', 'delete', 'Delete it with its log', 'Deleted'],
  ] as const) {
    webhooks.sub(`${command} <name>`, description).remote(async (client, name: string) => {
      await client.webhooks[method](name);
      report(`${done} ${name}.`);
    });
  }
}

async function setWebhook({ webhooks }: Client, name: string, options: SetOptions): Promise<void> {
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

async function testWebhook({ webhooks }: Client, name: string): Promise<void> {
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
