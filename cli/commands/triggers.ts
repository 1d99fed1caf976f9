import type { Client, Conditions, Signature, TriggerDefinition } from '../../client/index.ts';
import {
  addCommonCommands,
  addSecretCommand,
  COMMON_COLUMNS,
  ifFound,
  mergeTask,
  printStarted,
  secretFrom,
  withTaskOptions,
  type TaskOptions,
} from '../automations.ts';
import { collect, type Cli } from '../command.ts';
import { UsageError } from '../exit.ts';
import { formatTable, print, printJson } from '../output.ts';

interface SetOptions extends TaskOptions {
  signature?: Signature;
  when?: string[];
  unless?: string[];
  overlap?: TriggerDefinition['overlap'];
  secretFromEnv?: string;
}

export function addTriggerCommands(program: Cli): void {
  const triggers = program.sub('triggers', 'Start runs from events that other systems send');

  triggers.ls('List yours or, for an admin, all', (client) => client.triggers.list(), {
    ...COMMON_COLUMNS,
    SIGNATURE: ({ definition }) => definition.signature,
    URL: ({ url }) => url,
  });

  withTaskOptions(triggers.sub('set', 'Make a trigger and print its address and secret, or change what is given'))
    .choice('--signature <scheme>', 'how senders sign', ['standard', 'github', 'token'])
    .option('--when <path=pattern>', 'run only if it matches, as in body.action=opened; repeat for more', collect)
    .option('--unless <path=pattern>', 'do not run if it matches; repeat for more', collect)
    .choice('--overlap <policy>', 'run side by side, or in turn', ['allow', 'queue'])
    .option('--secret-from-env <variable>', 'use the secret in this variable')
    .remote(setTrigger);

  addSecretCommand(triggers, 'Replace its secret, and print the new one', (client, name, secret) =>
    client.triggers.replaceSecret(name, secret),
  );

  triggers
    .sub('event <name>', "Print an event's body")
    .argument('<event>', 'an id from `history`')
    .remote(async (client, name: string, id: string) => print((await client.triggers.event(name, id)).body));

  triggers
    .sub('replay <name>', 'Start a new run from an event')
    .argument('<event>', 'an id from `history`')
    .option('--json', 'print one JSON object')
    .remote(async (client, name: string, id: string, { json }: { json?: boolean }) =>
      printStarted(await client.triggers.replay(name, id), json),
    );

  addCommonCommands(triggers, 'trigger');
}

async function setTrigger({ triggers }: Client, name: string, options: SetOptions): Promise<void> {
  const found = await ifFound(triggers.get(name));
  const old = found?.definition;
  const definition = {
    ...mergeTask(name, options, old),
    signature: options.signature ?? old?.signature,
    overlap: options.overlap ?? old?.overlap,
    when: options.when ? toConditions(options.when) : old?.when,
    unless: options.unless ? toConditions(options.unless) : old?.unless,
    secret: secretFrom(options),
  };
  const trigger = await (found ? triggers.change(found.id, { ...definition, seen: old }) : triggers.create(definition));
  if (options.json) return printJson(trigger);
  const made = 'secret' in trigger && !definition.secret ? [['Secret', String(trigger.secret)]] : [];
  print(formatTable([['URL', trigger.url], ...made]));
}

/** A path that is given twice may match either pattern. An empty text gives none. */
function toConditions(pairs: string[]): Conditions {
  const conditions = new Map<string, string[]>();
  for (const pair of pairs.filter(Boolean)) {
    const [, path, pattern = ''] = /^([^=]+)=(.*)$/.exec(pair) ?? [];
    if (!path) throw new UsageError(`Write a condition as PATH=PATTERN, such as body.action=opened, not "${pair}".`);
    conditions.set(path, collect(pattern, conditions.get(path)));
  }
  return Object.fromEntries(conditions);
}
