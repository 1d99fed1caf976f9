// What the commands for schedules, triggers and webhooks share.
import {
  PerdureError,
  type Automation,
  type AutomationKind,
  type AutomationTask,
  type Client,
  type Destination,
  type Firing,
} from '../client/index.ts';
import { collect, type Cli } from './command.ts';
import { UsageError } from './exit.ts';
import { print, printJson, report, type Columns } from './output.ts';
import { readVariable } from './secret-values.ts';

export interface TaskOptions extends Partial<
  Pick<AutomationTask, 'prompt' | 'conversation' | 'shared' | 'role' | 'model'>
> {
  topic?: string;
  deliverTo?: string[];
  json?: boolean;
}

export interface LogOptions {
  limit: number;
}

export function withTaskOptions(command: Cli): Cli {
  return command
    .argument('<name>')
    .option('--prompt <text>', 'what the agent is to do')
    .choice('--conversation <kind>', 'a new one each time, or the same', ['new', 'continue'])
    .option('--topic <id>', 'begin its conversations in this topic')
    .option('--shared', 'let admins read its prompt and take it over')
    .option('--no-shared', 'keep it private again')
    .option('--role <name>', 'the role that leads them')
    .option('--model <name>', 'the model to use')
    .option('--deliver-to <where>', 'WEBHOOK, CHANNEL/CHAT or `console`; repeat for more', collect)
    .option('--json', 'print one JSON object');
}

export function withLogOptions(command: Cli): Cli {
  return command.argument('<name>').option('--limit <count>', 'how many, up to 200', Number, 20);
}

/** What is not given stays as it was, and an empty text clears it. */
export function mergeTask(name: string, options: TaskOptions, old: AutomationTask | undefined): AutomationTask {
  const { prompt = old?.prompt, conversation = old?.conversation ?? 'new' } = options;
  const { topic = old?.topicId, role = old?.role, model = old?.model } = options;
  if (!prompt) throw new UsageError('Say what the agent is to do with --prompt.');
  return {
    name: old?.name ?? name,
    prompt,
    conversation,
    topicId: topic || undefined,
    shared: options.shared ?? old?.shared,
    role: role || undefined,
    model: model || undefined,
    effort: old?.effort,
    deliverTo: options.deliverTo?.filter((where) => where !== 'console').map(toDestination) ?? old?.deliverTo ?? [],
  };
}

function toDestination(where: string): Destination {
  const [name = '', ...chat] = where.split('/');
  return chat.length > 0 ? { channel: name, chat: chat.join('/') } : { webhook: name };
}

export function ifFound<Item>(request: Promise<Item>): Promise<Item | undefined> {
  return request.catch((error: unknown) => {
    if (error instanceof PerdureError && error.code === 'not_found') return undefined;
    throw error;
  });
}

export function secretFrom({ secretFromEnv }: { secretFromEnv?: string }): string | undefined {
  return secretFromEnv && readVariable(secretFromEnv);
}

export function addSecretCommand(
  parent: Cli,
  description: string,
  replace: (client: Client, name: string, secret?: string) => Promise<{ secret: string }>,
): void {
  parent
    .sub('secret <name>', description)
    .option('--secret-from-env <variable>', 'use the one in this variable')
    .remote(async (client, name: string, options: { secretFromEnv?: string }) => {
      const { secret } = await replace(client, name, secretFrom(options));
      if (!options.secretFromEnv) print(secret);
    });
}

export const COMMON_COLUMNS: Columns<Automation> = {
  NAME: ({ name }) => name,
  STATUS: ({ status, pauseReason }) => (pauseReason && pauseReason !== 'member' ? `paused (${pauseReason})` : status),
  OWNER: ({ ownerName }) => ownerName,
  LAST: ({ last }) => last?.status,
};

export function printStarted(firing: Firing, json: boolean | undefined): void {
  if (json) printJson(firing);
  if (firing.status === 'failed') throw new Error(firing.reason ?? 'It could not start.');
  report(firing.runId ? `Follow it with: perdure attach ${firing.runId}` : 'It waits for the run before it to end.');
}

export function addCommonCommands(parent: Cli, kind: AutomationKind): void {
  parent.sub('pause <name>', 'Start no runs until it is resumed').remote(async (client, name: string) => {
    await client[`${kind}s`].pause(name);
    report(`Paused ${name}.`);
  });

  const resume = parent.sub('resume <name>', 'End a pause');
  if (kind === 'trigger') resume.option('--discard-waiting', 'skip the events that came meanwhile');
  resume.remote(async (client, name: string, options: { discardWaiting?: boolean }) => {
    await client[`${kind}s`].resume(name, options);
    report(`Resumed ${name}.`);
  });

  parent
    .sub('take-over <name>', 'Become its owner, so that its runs act as you')
    .remote(async (client, name: string) => {
      const { status } = await client[`${kind}s`].takeOver(name);
      report(`${name} now acts as you.${status === 'paused' ? ' It is paused until you resume it.' : ''}`);
      if (kind === 'trigger')
        report(`Its old secret no longer works. \`perdure triggers secret ${name}\` makes one for its sender.`);
    });

  parent.sub('rm <name>', 'Delete it with its history').remote(async (client, name: string) => {
    await client[`${kind}s`].delete(name);
    report(`Deleted ${name}.`);
  });

  const listed = kind === 'schedule' ? 'List the times that it was due' : 'List the events that it received';
  withLogOptions(parent.sub('history', listed)).table(
    async (client, name: string, { limit }: LogOptions) => {
      const automations = client[`${kind}s`];
      const [{ notice }, { items }] = await Promise.all([automations.get(name), automations.history(name, { limit })]);
      if (notice) report(`It is paused. ${notice}`);
      return items;
    },
    {
      ID: ({ id }) => id,
      TIME: ({ at }) => at,
      STATUS: ({ status }) => status,
      RUN: ({ runId }) => runId,
      REASON: ({ reason }) => reason,
    },
  );
}
