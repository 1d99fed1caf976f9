import { pipeline } from 'node:stream/promises';
import { InvalidArgumentError, Option } from 'commander';
import type { Client, FactSource, Price, UsageQuery, UsageTotals } from '../../client/index.ts';
import { describeAmount, describeBudget } from '../../contracts/budget-words.ts';
import type { Cli } from '../command.ts';
import { formatTable, print, printJson, report } from '../output.ts';

export function addUsageCommands(program: Cli): void {
  program
    .sub('usage', 'Show tokens, cost and budgets, by default your own for this month')
    .choice('--scope <scope>', 'whose', ['member', 'workspace', 'organization'])
    .choice('--by <what>', 'how to group it', ['model', 'member', 'workspace'])
    .option('--from <day>', 'such as 2030-01-01, in UTC')
    .option('--to <day>', 'the last day included')
    .addOption(new Option('--run <id>', 'one run, with its helpers').conflicts(['scope', 'by', 'from', 'to', 'csv']))
    .addOption(new Option('--csv', 'print one line for each call').conflicts('json'))
    .option('--json', 'print one JSON object')
    .remote(showUsage);

  const prices = program.sub('prices', 'Set what models cost, in US dollars for a million tokens');
  prices.ls('List the prices', listPrices, {
    MODEL: ({ model }) => model,
    INPUT: ({ input }) => input,
    CACHED: ({ cached, input }) => cached ?? input,
    'CACHE WRITE': ({ cacheWrite, input }) => cacheWrite ?? input,
    OUTPUT: ({ output }) => output,
    FROM: ({ source }) => source,
  });
  prices
    .sub('set', "Set a model's price, also for its past calls whose cost is unknown")
    .argument('<model>', 'as provider/model')
    .requiredOption('--input <dollars>', 'for input', toNumber)
    .requiredOption('--output <dollars>', 'for output', toNumber)
    .option('--cached <dollars>', 'for input read from the cache', toNumber)
    .option('--cache-write <dollars>', 'for input written to the cache', toNumber)
    .remote(async (client, model: string, rates: Omit<Price, 'model'>) => {
      await client.usage.setPrice({ model, ...rates });
      report('Stored.');
    });
  prices
    .sub('rm <model>', "Go back to a model's published price, if it has one")
    .remote(async (client, model: string) => client.usage.removePrice(model));
}

/** Those in force, and those that admins have set for models which are not offered now. */
async function listPrices({ models, usage }: Client): Promise<(Price & { source: FactSource })[]> {
  const [facts, set] = await Promise.all([models.facts(), usage.prices()]);
  const published = facts.flatMap(({ model, price }) =>
    price && price.source !== 'admin' ? { model, ...price.value, source: price.source } : [],
  );
  const all = [...set.map((price) => ({ ...price, source: 'admin' as const })), ...published];
  return all.sort((one, other) => one.model.localeCompare(other.model));
}

function toNumber(text: string): number {
  if (!/^(\d*\.)?\d+$/.test(text)) throw new InvalidArgumentError('Write a number, such as 2.5.');
  return Number(text);
}

async function showUsage(
  { usage }: Client,
  options: Partial<UsageQuery> & { run?: string; csv?: boolean; json?: boolean },
): Promise<void> {
  const { run, csv, json, ...query } = options;
  if (csv) return pipeline((await usage.export(query)).body ?? [], process.stdout, { end: false });
  if (run) {
    const totals = await usage.ofRun(run);
    return json ? printJson(totals) : printTotals([{ ...totals, name: totals.models.join(', ') }]);
  }
  const summed = await usage.report(query);
  if (json) return printJson(summed);
  printTotals([...summed.groups, { ...summed.total, name: `${summed.from} to ${summed.to}` }]);
  for (const budget of (await usage.budgets()).thisMonth) report(describeBudget(budget));
}

function printTotals(rows: (UsageTotals & { name: string })[]): void {
  const cells = rows.map(({ name, calls, inputTokens, cachedTokens, outputTokens, dollars, unpricedCalls }) => {
    const known = describeAmount(dollars, 'dollars');
    const cost = unpricedCalls === 0 ? known : unpricedCalls === calls ? 'unknown' : `${known} + unknown`;
    const counts = [calls, inputTokens, cachedTokens, outputTokens].map((count) => count.toLocaleString('en'));
    return [name, ...counts, cost];
  });
  print(formatTable([['', 'CALLS', 'INPUT', 'CACHED', 'OUTPUT', 'COST'], ...cells]));
}
