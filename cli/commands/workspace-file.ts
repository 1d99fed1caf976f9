import { dirname } from 'node:path';
import type { Cli } from '../command.ts';
import { connect } from '../connect.ts';
import { nameOf, readText } from '../local-files.ts';
import { print, printJson, report } from '../output.ts';
import { withSecretValues, withVariables } from '../workspace-variables.ts';

export function addWorkspaceFileCommands(program: Cli): void {
  program
    .sub('apply', "Set the workspace's configuration from a YAML file; sections left out stay as they are")
    .argument('<file>', 'or - for standard input')
    .option('--prune', 'delete the secrets and channels that their sections leave out')
    .option('--json', 'print the sections that were set')
    .action(async (path: string, { json, prune }: { json?: boolean; prune?: boolean }) => {
      const { parseWorkspaceFile } = await import('../workspace-file.ts');
      const written = parseWorkspaceFile(await readText(path), nameOf(path));
      const file = withVariables(withSecretValues(written));
      const client = await connect();
      if (file.brand && typeof file.brand === 'object') {
        const { withUploadedFiles } = await import('../brand-files.ts');
        file.brand = await withUploadedFiles(client, file.brand, dirname(path));
      }
      const applied = await client.workspaces.apply(file, { prune });
      if (json) printJson(applied);
      else report(applied.sections.length > 0 ? `Set ${applied.sections.join(', ')}.` : 'The file has no sections.');
    });

  program
    .sub('export', "Print the workspace's configuration, as a file for `apply`")
    .option('--json', 'print JSON instead of YAML')
    .remote(async (client, { json }: { json?: boolean }) => {
      const file = await client.workspaces.export();
      if (json) return printJson(file);
      print((await import('../workspace-file.ts')).formatWorkspaceFile(file).replace(/\n$/, ''));
    });
}
