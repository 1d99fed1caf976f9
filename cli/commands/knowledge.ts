import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { PerdureError, type Client } from '../../client/index.ts';
import { decodeText } from '../../contracts/text.ts';
import { messageOf } from '../../core/platform/errors.ts';
import type { Cli } from '../command.ts';
import { connect } from '../connect.ts';
import { EXIT, UsageError } from '../exit.ts';
import { formatTable, print, report } from '../output.ts';

interface AddOptions {
  name?: string;
  replace?: boolean;
}

export function addKnowledgeCommands(program: Cli): void {
  const knowledge = program.sub('knowledge', 'Documents that the workspace and its agent can search');

  knowledge.ls('List them', (client) => client.knowledge.list(), {
    ID: ({ id }) => id,
    NAME: ({ name }) => name,
    VERSION: ({ version }) => version,
    CHARACTERS: ({ characters }) => characters,
  });

  knowledge
    .sub('add <files...>', 'Add text or Markdown files; one of a known name becomes its new version')
    .option('--name <name>', "the document's name, in place of the file's")
    .option('--replace', "also replace another member's document")
    .action(async (paths: string[], options: AddOptions) => {
      if (options.name && paths.length > 1) throw new UsageError('--name is for one file.');
      const client = await connect();
      const named = new Map<string, string>();
      for (const path of new Set(paths)) {
        const name = options.name ?? basename(path);
        try {
          if (named.has(name)) throw new Error(`${named.get(name)} has the same name. Add this one with --name.`);
          await addFile(client, path, { ...options, name });
          named.set(name, path);
        } catch (error) {
          if (error instanceof PerdureError && !['invalid', 'too_large', 'conflict'].includes(error.code)) throw error;
          const hint = error instanceof PerdureError && error.code === 'conflict' ? ' Use --name or --replace.' : '';
          report(`Not added: ${path}: ${messageOf(error)}${hint}`);
          process.exitCode = EXIT.failed;
        }
      }
    });

  knowledge
    .sub('show <id>', "Print a document's text")
    .argument('[version]', 'by default, the newest', Number)
    .remote(async (client, id: string, version?: number) => print((await client.knowledge.get(id, version)).text));

  knowledge.sub('history <id>', "List a document's versions").remote(async (client, id: string) => {
    const names = new Map((await client.members.list({ removed: true })).map((one) => [one.id, one.name]));
    const rows = (await client.knowledge.versions(id)).map(({ version, createdAt, memberId, characters }) =>
      [version, createdAt, names.get(memberId) ?? memberId, characters].map(String),
    );
    print(formatTable([['VERSION', 'ADDED', 'BY', 'CHARACTERS'], ...rows]));
  });

  knowledge
    .sub('restore <id>', 'Make an earlier text the newest version')
    .argument('<version>', 'from `history`', Number)
    .remote(async (client, id: string, earlier: number) => {
      const { name, version } = await client.knowledge.restore(id, earlier);
      report(`Version ${version} of ${name} has the text of version ${earlier}.`);
    });

  knowledge.sub('rm <id>', 'Delete a document, with all its versions').remote(async (client, id: string) => {
    await client.knowledge.delete(id);
    report(`Deleted ${id}.`);
  });
}

async function addFile(client: Client, path: string, options: AddOptions & { name: string }): Promise<void> {
  const text = decodeText(await readFile(path));
  const { id, name, version } = await client.knowledge.add({ ...options, text });
  print(id);
  if (version > 1) report(`${name} is at version ${version}. \`perdure knowledge history ${id}\` lists the others.`);
}
