import { withHeadings } from '../../contracts/places.ts';
import { addKnowledge, followImport, type AddOptions } from '../add-knowledge.ts';
import type { Cli } from '../command.ts';
import { connect } from '../connect.ts';
import { UsageError } from '../exit.ts';
import { saveDownload } from '../local-files.ts';
import { formatTable, print, printable, report } from '../output.ts';

export function addKnowledgeCommands(program: Cli): void {
  const knowledge = program.sub('knowledge', 'Documents that the workspace and its agent can search');

  knowledge.ls('List them', (client) => client.knowledge.list(), {
    ID: ({ id }) => id,
    NAME: ({ name }) => name,
    VERSION: ({ version }) => version,
    CHARACTERS: ({ characters }) => characters,
  });

  knowledge
    .sub('add <paths...>', 'Add files of any format, folders or zips; one of a known name becomes its new version')
    .option('--name <name>', "the document's name in place of the file's, or the folder's")
    .option('--replace', "also replace another member's document")
    .option('--detach', "print the import's id once the files are sent, and do not wait for them to be read")
    .action(async (paths: string[], options: AddOptions) => {
      if (options.name && paths.length > 1) throw new UsageError('--name is for one file or folder.');
      await addKnowledge(await connect(), paths, options);
    });

  knowledge
    .sub('show <id>', "Print a document's text")
    .argument('[version]', 'by default, the newest', Number)
    .remote(async (client, id: string, version?: number) => {
      const { text } = withHeadings(await client.knowledge.get(id, version));
      print(process.stdout.isTTY ? printable(text) : text);
    });

  knowledge
    .sub('get <id>', 'Download the file that a document was read from')
    .argument('[version]', 'by default, the newest', Number)
    .option('-o, --output <path>', 'a file, a folder, or - for standard output')
    .option('--force', 'replace a file that exists')
    .remote(async (client, id: string, version: number | undefined, options: { output?: string; force?: boolean }) => {
      const { name, original } = await client.knowledge.get(id, version);
      await saveDownload(await client.knowledge.download(id, version), original?.name ?? name, options);
    });

  knowledge.sub('history <id>', "List a document's versions").remote(async (client, id: string) => {
    const names = new Map((await client.members.list({ removed: true })).map((one) => [one.id, one.name]));
    const rows = (await client.knowledge.versions(id)).map(({ version, createdAt, memberId, characters }) =>
      [version, createdAt, names.get(memberId) ?? memberId, characters].map(String),
    );
    print(formatTable([['VERSION', 'ADDED', 'BY', 'CHARACTERS'], ...rows]));
  });

  knowledge
    .sub('restore <id>', 'Make an earlier version the newest')
    .argument('<version>', 'from `history`', Number)
    .remote(async (client, id: string, earlier: number) => {
      const { name, version } = await client.knowledge.restore(id, earlier);
      report(`Version ${version} of ${name} has the text of version ${earlier}.`);
    });

  knowledge.sub('rm <id>', 'Delete a document, with all its versions').remote(async (client, id: string) => {
    await client.knowledge.delete(id);
    report(`Deleted ${id}.`);
  });

  addImportCommands(knowledge.sub('imports', 'Your batches of files, while they are read and for a week after'));
}

function addImportCommands(imports: Cli): void {
  imports.ls('List them', (client) => client.imports.list(), {
    ID: ({ id }) => id,
    BEGUN: ({ createdAt }) => createdAt,
    LEFT: ({ counts }) => counts.waiting + counts.reading,
    ADDED: ({ counts }) => counts.added,
    UNCHANGED: ({ counts }) => counts.unchanged,
    TAKEN: ({ counts }) => counts.taken,
    REFUSED: ({ counts }) => counts.refused,
  });

  imports.sub('show <id>', 'List what became of each file').table((client, id: string) => client.imports.files(id), {
    NAME: ({ name }) => name,
    STATUS: ({ status }) => status,
    DOCUMENT: ({ documentId }) => documentId,
    DETAIL: ({ detail }) => detail,
  });

  imports
    .sub('wait <id>', 'Show its progress until it is over')
    .remote((client, id: string) => followImport(client, id));

  imports
    .sub('replace <id>', 'Let its files replace the documents that have their names')
    .remote(async (client, id: string) => {
      await client.imports.answer(id, { answer: 'replace' });
      await followImport(client, id);
    });

  imports
    .sub('rm <id>', 'Stop it and forget it; the documents that it added stay')
    .remote(async (client, id: string) => {
      await client.imports.delete(id);
      report(`Removed ${id}.`);
    });
}
