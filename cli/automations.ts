// What the commands for schedules, triggers and webhooks share.
import { Option, type Command } from 'commander';
import {
  PerdureError,
  type Automation,
  type AutomationKind,
  type AutomationTask,
  type Client,
  type Destination,
  type Firing,
} from '../client/index.ts';
import { connect } from './connect.ts';
import { UsageError } from './exit.ts';
import { collect } from './options.ts';
import { formatTable, print, printJson, report } from './output.ts';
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
  json?: boolean;
}

export function withTaskOptions(command: Command): Command {
  return command
    .argument('<name>')
    .option('--prompt <text>', 'what the agent is to do')
    .addOption(new Option('--conversation <kind>', 'a new one each time, or the same').choices(['new', 'continue']))
    .option('--topic <id>', 'begin its conversations in this topic')
    .option('--shared', 'let admins read its prompt and take it over')
    .option('--no-shared', 'keep it private again')
    .option('--role <name>', 'the role that leads them')
    .option('--model <name>', 'the model to use')
    .option('--deliver-to <where>', 'WEBHOOK, CHANNEL/CHAT or `console`; repeat for more', collect)
    .option('--json', 'print one JSON object');
}

export function withLogOptions(command: Command): Command {
  return command
    .argument('<name>')
    .option('--limit <count>', 'how many, up to 200', Number, 20)
    .option('--json', 'print one JSON array');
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
  parent: Command,
  description: string,
  replace: (client: Client, name: string, secret?: string) => Promise<{ secret: string }>,
): void {
  parent
    .command('secret')
    .description(description)
    .argument('<name>')
    .option('--secret-from-env <variable>', 'use the one in this variable')
    .action(async (name: string, options: { secretFromEnv?: string }) => {
      const { secret } = await replace(await connect(), name, secretFrom(options));
      if (!options.secretFromEnv) print(secret);
    });
}

export const COMMON_COLUMNS: Record<string, (automation: Automation) => string> = {
  NAME: ({ name }) => name,
  STATUS: ({ status, pauseReason }) => (pauseReason && pauseReason !== 'member' ? `paused (${pauseReason})` : status),
  OWNER: ({ ownerName }) => ownerName,
  LAST: ({ last }) => last?.status ?? '',
};

export function printStarted(firing: Firing, json: boolean | undefined): void {
  if (json) printJson(firing);
  if (firing.status === 'failed') throw new Error(firing.reason ?? 'It could not start.');
  report(firing.runId ? `Follow it with: perdure attach ${firing.runId}` : 'It waits for the run before it to end.');
}

export function addCommonCommands(parent: Command, kind: AutomationKind): void {
  const reach = async () => (await connect())[`${kind}s`];
  const named = (name: string, description: string): Command =>
    parent.command(name).description(description).argument('<name>');

  named('pause', 'Start no runs until it is resumed').action(async (name: string) => {
    await (await reach()).pause(name);
    report(`Paused ${name}.`);
  });

  const resume = named('resume', 'End a pause');
  if (kind === 'trigger') resume.option('--discard-waiting', 'skip the events that came meanwhile');
  resume.action(async (name: string, options: { discardWaiting?: boolean }) => {
    await (await reach()).resume(name, options);
    report(`Resumed ${name}.`);
  });

  named('take-over', 'Become its owner, so that its runs act as you').action(async (name: string) => {
    const { status } = await (await reach()).takeOver(name);
    report(`${name} now acts as you.${status === 'paused' ? ' It is paused until you resume it.' : ''}`);
    if (kind === 'trigger') report('Whoever has its secret can start its runs. `perdure triggers secret` replaces it.');
  });

  named('rm', 'Delete it with its history').action(async (name: string) => {
    await (await reach()).delete(name);
    report(`Deleted ${name}.`);
  });

  withLogOptions(parent.command('history'))
    .description(kind === 'schedule' ? 'List the times that it was due' : 'List the events that it received')
    .action(async (name: string, { limit, json }: LogOptions) => {
      const automations = await reach();
      const [{ notice }, { items }] = await Promise.all([automations.get(name), automations.history(name, { limit })]);
      if (notice) report(`It is paused. ${notice}`);
      if (json) return printJson(items);
      const rows = items.map(({ id, at, status, runId, reason }) => [id, at, status, runId ?? '', reason ?? '']);
      print(formatTable([['ID', 'TIME', 'STATUS', 'RUN', 'REASON'], ...rows]));
    });
}
