import { readFile } from 'node:fs/promises';
import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Client, Memory, MemoryFormat, MemoryScope, MemoryStatus, SearchArea } from '../../client/index.ts';
import { connect } from '../connect.ts';
import { addListing, listAll } from '../listing.ts';
import { formatTable, print, printJson, report } from '../output.ts';

const oneLine = (text: string): string => text.replaceAll(/[\s\p{Cc}]+/gu, ' ');

const COLUMNS: Record<string, (memory: Memory) => string> = {
  ID: ({ id }) => id,
  SCOPE: ({ scope }) => scope,
  STATE: ({ pinned, status }) => (pinned && status === 'active' ? 'pinned' : status),
  TEXT: ({ text }) => oneLine(text),
};

export function addMemoryCommands(program: Command): void {
  const memory = program.command('memory').description('What the agent keeps between conversations');

  addListing(
    memory,
    'List memories and proposals',
    async (client) => [...(await listMemories(client, 'proposed')), ...(await listMemories(client, 'active'))],
    COLUMNS,
  );

  memory
    .command('add')
    .description('Add a memory, and print its id')
    .argument('<text>')
    .addOption(
      new Option('--scope <scope>', 'whose it is')
        .choices(['personal', 'workspace', 'organization'])
        .default('personal'),
    )
    .option('--pin', 'give it to the agent in every conversation')
    .action(async (text: string, { scope, pin }: { scope: MemoryScope; pin?: boolean }) => {
      print((await (await connect()).memory.add({ text, scope, pinned: pin })).id);
    });

  memory
    .command('accept')
    .description('Accept a proposal')
    .argument('<id>')
    .action(async (id: string) => report(`Accepted as ${(await (await connect()).memory.accept(id)).id}.`));

  addListing(
    memory.command('forgotten').description('What the agent forgot'),
    'List it',
    (client) => listMemories(client, 'forgotten'),
    COLUMNS,
  );

  memory
    .command('history')
    .description('List what a memory has said, newest first')
    .argument('<id>')
    .option('--json', 'print one JSON array')
    .action(async (id: string, { json }: { json?: boolean }) => {
      const versions = await (await connect()).memory.versions(id);
      if (json) return printJson(versions);
      const rows = versions.map(({ version, source, text }) => [String(version), source, oneLine(text)]);
      print(formatTable([['VERSION', 'SOURCE', 'TEXT'], ...rows]));
    });

  memory
    .command('restore')
    .description('Bring back a memory that the agent forgot, or an earlier version of one')
    .argument('<id>')
    .argument('[version]')
    .action(restore);

  memory
    .command('rm')
    .description('Delete a memory for good, or reject a proposal')
    .argument('<id>')
    .action(async (id: string) => {
      await (await connect()).memory.delete(id);
      report(`Deleted ${id}.`);
    });

  memory
    .command('import')
    .description('Import JSON lines of {text, scope}, or a Markdown list from a .md file; all or nothing')
    .argument('<file>')
    .option('--json', 'print the counts as JSON')
    .action(async (path: string, { json }: { json?: boolean }) => {
      const file = new Blob([await readFile(path)]);
      const counts = await (await connect()).memory.import(file, /\.(md|markdown)$/i.test(path) ? 'markdown' : 'jsonl');
      if (json) printJson(counts);
      else report(`Imported: ${counts.imported}. Already stored: ${counts.known}.`);
    });

  memory
    .command('export')
    .description('Print the memories that you may read')
    .addOption(new Option('--format <format>').choices(['jsonl', 'markdown']).default('jsonl'))
    .action(async ({ format }: { format: MemoryFormat }) => {
      process.stdout.write(await (await (await connect()).memory.export(format)).text());
    });

  addSearch(memory, 'Search memories, best first', 'memory');
  addSearch(program, 'Search memories, knowledge and conversations').addOption(
    new Option('--in <area>', 'only there').choices(['memory', 'knowledge', 'conversations']),
  );
}

async function restore(id: string, wanted?: string): Promise<void> {
  const { memory } = await connect();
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

function addSearch(parent: Command, description: string, area?: SearchArea): Command {
  return parent
    .command('search')
    .description(description)
    .argument('<query>')
    .option('--limit <count>', 'at most this many, up to 100', parseLimit, 10)
    .option('--json', 'print one JSON array')
    .action(async (query: string, options: { limit: number; json?: boolean; in?: SearchArea }) => {
      const { hits, notice } = await (
        await connect()
      ).memory.search(query, { limit: options.limit, in: area ?? options.in });
      if (notice) report(notice);
      if (options.json) return printJson(hits);
      const rows = hits.map((hit) => [
        hit.conversationId ?? hit.id,
        oneLine(hit.scope ?? hit.title ?? ''),
        oneLine(hit.text),
      ]);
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
