import { readFile } from 'node:fs/promises';
import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Client, Memory, MemoryFormat, MemoryScope, MemoryStatus, SearchArea } from '../../client/index.ts';
import { connect } from '../connect.ts';
import { addListing, listAll } from '../listing.ts';
import { formatTable, print, printJson, report } from '../output.ts';

const oneLine = (text: string): string => text.replaceAll(/[\s\p{Cc}]+/gu, ' ');

export function addMemoryCommands(program: Command): void {
  const memory = program.command('memory').description('What the agent keeps between conversations');

  addListing(
    memory,
    'List memories and proposals',
    async (client) => [...(await listMemories(client, 'proposed')), ...(await listMemories(client, 'active'))],
    {
      ID: ({ id }) => id,
      SCOPE: ({ scope }) => scope,
      STATE: ({ pinned, status }) => (pinned ? 'pinned' : status),
      TEXT: ({ text }) => oneLine(text),
    },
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

  memory
    .command('rm')
    .description('Delete a memory, or reject a proposal')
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
