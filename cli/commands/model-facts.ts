import { Argument, InvalidArgumentError } from 'commander';
import type { ChangeModelFacts, Client, Fact, ModelFacts, Rates } from '../../client/index.ts';
import type { Cli } from '../command.ts';
import { connect } from '../connect.ts';
import { UsageError } from '../exit.ts';
import { formatTable, print, printable } from '../output.ts';

/** By the names that `set` and `reset` give them. */
const FIELDS = {
  window: 'contextTokens',
  output: 'maxOutputTokens',
  tools: 'tools',
  images: 'images',
  reasoning: 'reasoning',
  small: 'small',
} as const;
type Name = keyof typeof FIELDS;
const NAMES = Object.keys(FIELDS) as Name[];

export function addFactCommands(models: Cli): void {
  models
    .sub('show', "Show each model's window, output limit, abilities and price, and where each came from")
    .argument('[model]', 'as provider/model, or a provider for all of its models')
    .result(findFacts, (all) => print(all.map(describeFacts).join('\n\n')));
  models
    .sub('set', 'Override what is known of a model; `perdure prices set` does so for its price')
    .argument('<model>', 'as provider/model')
    .option('--window <tokens>', 'its context window', toTokens)
    .option('--output <tokens>', 'its output limit', toTokens)
    .option('--tools <yes|no>', 'whether it calls tools', toFlag)
    .option('--images <yes|no>', 'whether it sees images', toFlag)
    .option('--reasoning <yes|no>', 'whether it takes an effort', toFlag)
    .option('--small <yes|no>', 'whether it gets the short prompt', toFlag)
    .action(async (model: string, given: Partial<Record<Name, number | boolean>>) => {
      const names = NAMES.filter((name) => name in given);
      if (names.length === 0) throw new UsageError(`Give one of ${NAMES.map((name) => `--${name}`).join(', ')}.`);
      await change(model, names, (name) => given[name]);
    });
  models
    .sub('reset', 'Take back what `set` has entered; `perdure prices rm` does so for a price')
    .argument('<model>', 'as provider/model')
    .addArgument(new Argument('[facts...]', 'by default, all').choices(NAMES))
    .action((model: string, names: Name[]) => change(model, names.length > 0 ? names : NAMES, () => null));
}

async function findFacts(client: Client, ref: string | undefined): Promise<ModelFacts[]> {
  const all = await client.models.facts();
  const found = all.filter(({ model }) => !ref || model === ref || model.split('/')[0] === ref);
  if (found.length === 0) throw new Error(`There is no model ${ref}. \`perdure models\` lists them.`);
  return found;
}

async function change(model: string, names: Name[], valueOf: (name: Name) => unknown): Promise<void> {
  const changes: Omit<ChangeModelFacts, 'model'> = Object.fromEntries(
    names.map((name) => [FIELDS[name], valueOf(name)]),
  );
  print(describeFacts(await (await connect()).models.changeFacts({ model, ...changes })));
}

function describeFacts(facts: ModelFacts): string {
  const tokens = (count: number): string => count.toLocaleString('en');
  const flag = (holds: boolean): string => (holds ? 'yes' : 'no');
  const row = <Value>(name: string, fact: Fact<Value> | null, say: (value: Value) => string): string[] =>
    fact ? [`  ${name}`, say(fact.value), fact.source] : [`  ${name}`, 'unknown', ''];
  const { price } = facts;
  return `${printable(facts.model)}\n${formatTable([
    row('window', facts.contextTokens, tokens),
    ...(facts.maxInputTokens ? [row('input', facts.maxInputTokens, tokens)] : []),
    row('output', facts.maxOutputTokens, tokens),
    ...(['tools', 'images', 'reasoning', 'small'] as const).map((name) => row(name, facts[name], flag)),
    row('price', price, describeRates),
    ...(price?.value.tiers ?? []).map((tier) => [
      `  above ${tokens(tier.above)}`,
      describeRates(tier),
      price?.source ?? '',
    ]),
  ])}`;
}

function describeRates({ input, cached, output }: Rates): string {
  return `$${input} in, $${cached ?? input} cached, $${output} out`;
}

function toTokens(text: string): number {
  if (!/^\d[\d,_]*$/.test(text)) throw new InvalidArgumentError('Write a whole number, such as 200000.');
  return Number(text.replaceAll(/\D/g, ''));
}

function toFlag(text: string): boolean {
  if (!/^(yes|true|no|false)$/.test(text)) throw new InvalidArgumentError('Write yes or no.');
  return text === 'yes' || text === 'true';
}
