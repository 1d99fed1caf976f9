import { Argument, Option } from 'commander';
import type { SearchProvider, WebResult, WebSearchSettings } from '../../client/index.ts';
import { revealHidden } from '../../contracts/hidden-characters.ts';
import type { Cli } from '../command.ts';
import { connect } from '../connect.ts';
import { print, report } from '../output.ts';
import { readVariable, readWithoutEcho } from '../secret-values.ts';

interface UseOptions {
  url?: string;
  key?: boolean;
  keyFromEnv?: string;
}

export function addWebSearchCommands(program: Cli): void {
  const webSearch = program.sub('web-search', 'Choose what the agent searches the web with');

  webSearch.sub('show', 'Show the provider', { isDefault: true }).result(
    (client) => client.webSearch.get(),
    (settings) => print(describe(settings)),
  );

  webSearch
    .sub('use', 'Change the provider or its key')
    .addArgument(new Argument('<provider>').choices(['tavily', 'brave', 'searxng']))
    .option('--url <address>', 'of the SearXNG instance')
    .option('--key', 'read its API key from standard input')
    .option('--no-key', 'remove the stored key')
    .addOption(new Option('--key-from-env <variable>', 'take the key from this variable').conflicts('key'))
    .action(async (provider: SearchProvider, options: UseOptions) => {
      const settings = { provider, url: options.url, key: await keyOf(options) };
      report(`The agent searches with ${describe(await (await connect()).webSearch.set(settings))}.`);
    });

  webSearch
    .sub('try <query>', 'Search as the agent would')
    .result((client, query: string) => client.webSearch.try({ query }), showResults);
}

function showResults(results: WebResult[]): void {
  print(results.map(({ title, url }) => `${revealHidden(title)}\n  ${url}`).join('\n') || 'No results.');
}

async function keyOf({ key, keyFromEnv }: UseOptions): Promise<string | null | undefined> {
  if (keyFromEnv) return readVariable(keyFromEnv);
  if (key === undefined) return undefined;
  return key ? readWithoutEcho('Key: ') : null;
}

function describe({ provider, url, hasKey }: WebSearchSettings): string {
  return url ? `${provider} at ${url}` : `${provider}, ${hasKey ? 'with' : 'without'} a key`;
}
