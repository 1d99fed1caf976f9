import { readFile } from 'node:fs/promises';
import { InvalidArgumentError } from 'commander';
import type {
  Client,
  Imported,
  Memory,
  MemoryFormat,
  MemoryScope,
  MemoryStatus,
  SearchArea,
} from '../../client/index.ts';
import { describePlace } from '../../contracts/places.ts';
import type { Cli } from '../command.ts';
import { listAll } from '../listing.ts';
import { formatTable, print, printJson, report, type Columns } from '../output.ts';

const oneLine = (text: string): string => text.replaceAll(/[\s\p{Cc}]+/gu, ' ');

const AREAS: SearchArea[] = ['memory', 'knowledge', 'conversations'];
const COLUMNS: Columns<Memory> = {
  ID: ({ id }) => id,
  SCOPE: ({ scope }) => scope,
  STATE: ({ pinned, status }) => (pinned && status === 'active' ? 'pinned' : status),
  TEXT: ({ text }) => oneLine(text),
};

export function addMemoryCommands(program: Cli): void {
  const memory = program.sub('memory', 'What the agent keeps between conversations');

  memory.ls(
    'List memories and proposals',
    async (client) => [...(await listMemories(client, 'proposed')), ...(await listMemories(client, 'active'))],
    COLUMNS,
  );

  memory
    .sub('add <text>', 'Add a memory, and print its id')
    .choice('--scope <scope>', 'whose it is', ['personal', 'workspace', 'organization'], 'personal')
    .option('--pin', 'give it to the agent in every conversation')
    .remote(async (client, text: string, { scope, pin }: { scope: MemoryScope; pin?: boolean }) => {
      print((await client.memory.add({ text, scope, pinned: pin })).id);
    });

  memory
    .sub('accept <id>', 'Accept a proposal')
    .remote(async (client, id: string) => report(`Accepted as ${(await client.memory.accept(id)).id}.`));

  memory
    .sub('forgotten', 'What the agent forgot')
    .ls('List it', (client) => listMemories(client, 'forgotten'), COLUMNS);

  memory
    .sub('history <id>', 'List what a memory has said, newest first')
    .table((client, id: string) => client.memory.versions(id), {
      VERSION: ({ version }) => version,
      SOURCE: ({ source }) => source,
      TEXT: ({ text }) => oneLine(text),
    });

  memory
    .sub('restore <id> [version]', 'Bring back a memory that the agent forgot, or an earlier version of one')
    .remote(restore);

  memory.sub('rm <id>', 'Delete a memory for good, or reject a proposal').remote(async (client, id: string) => {
    await client.memory.delete(id);
    report(`Deleted ${id}.`);
  });

  memory
    .sub('import <file>', 'Import JSON lines of {text, scope}, or a Markdown list from a .md file; all or nothing')
    .result(importFile, ({ imported, known }) => report(`Imported: ${imported}. Already stored: ${known}.`));

  memory
    .sub('export', 'Print the memories that you may read')
    .choice('--format <format>', '', ['jsonl', 'markdown'], 'jsonl')
    .remote(async (client, { format }: { format: MemoryFormat }) => {
      process.stdout.write(await (await client.memory.export(format)).text());
    });

  addSearch(memory, 'Search memories, best first', 'memory');
  addSearch(program, 'Search memories, knowledge and conversations').choice('--in <area>', 'only there', AREAS);
}

async function importFile({ memory }: Client, path: string): Promise<Imported> {
  return memory.import(new Blob([await readFile(path)]), /\.(md|markdown)$/i.test(path) ? 'markdown' : 'jsonl');
}

async function restore({ memory }: Client, id: string, wanted?: string): Promise<void> {
  const { status } = await memory.get(id);
  if (wanted) {
    const earlier = (await memory.versions(id)).find(({ version }) => String(version) === wanted);
    if (!earlier) throw new Error(`${id} has no version ${wanted}. \`perdure memory history ${id}\` lists them.`);
    await memory.change(id, { text: earlier.text });
  } else if (status !== 'forgotten') {
    throw new Error(`${id} is not forgotten. Name one of the versions that \`perdure memory history ${id}\` lists.`);
  }
  if (status === 'forgotten') await memory.accept(id);
  report(`Restored ${id}.`);
}

function addSearch(parent: Cli, description: string, area?: SearchArea): Cli {
  return parent
    .sub('search <query>', description)
    .option('--limit <count>', 'at most this many, up to 100', parseLimit, 10)
    .option('--json', 'print one JSON array')
    .remote(async (client, query: string, options: { limit: number; json?: boolean; in?: SearchArea }) => {
      const { hits, notice } = await client.memory.search(query, { limit: options.limit, in: area ?? options.in });
      if (notice) report(notice);
      if (options.json) return printJson(hits);
      const rows = hits.map(({ id, conversationId, scope, title, place, text }) => {
        const source = [scope ?? title, place && describePlace(place)].filter(Boolean).join(', ');
        return [conversationId ?? id, source, oneLine(text)];
      });
      if (rows.length > 0) print(formatTable([['ID', 'FROM', 'TEXT'], ...rows]));
      else report('Nothing was found.');
    });
}

function parseLimit(text: string): number {
  if (!/^(100|[1-9]\d?)$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 to 100.');
  return Number(text);
}

function listMemories(client: Client, status: MemoryStatus): Promise<Memory[]> {
  return listAll((page) => client.memory.list({ status, ...page }));
}
