import { resolve } from 'node:path';
import { formatBytes } from '../../core/platform/text.ts';
import type { Cli } from '../command.ts';
import { print, printJson, report } from '../output.ts';

export function addBackupCommands(program: Cli): void {
  program
    .sub('backup <folder>', 'Copy the database and the files into a new folder, while runs go on')
    .option('--include-keys', 'also the encryption key, so that the backup alone can be restored')
    .option('--json', 'print its manifest')
    .action(async (folder: string, { includeKeys = false, json }: { includeKeys?: boolean; json?: boolean }) => {
      const { backUp } = await import('../stack/backup.ts');
      const manifest = await backUp(resolve(folder), includeKeys, report);
      if (json) printJson(manifest);
      else print(`${resolve(folder)} holds the database and ${formatBytes(manifest.bytes)} of files.`);
    });
  program
    .sub('restore <folder>', 'Restore a backup into an empty home, or an empty database and bucket')
    .option('--check', 'only check that the backup is whole')
    .option('--without-keys', 'go ahead although the encryption key is lost; secrets must then be set again')
    .action(async (folder: string, { check, withoutKeys = false }: { check?: boolean; withoutKeys?: boolean }) => {
      const { restore, verifyBackup } = await import('../stack/backup.ts');
      if (check) return print(`The backup of ${(await verifyBackup(resolve(folder))).manifest.createdAt} is whole.`);
      const open = await restore(resolve(folder), withoutKeys, report);
      print('Restored. Start it with `perdure up`.');
      if (open > 0) print(`Runs that were open, and are paused until they are resumed: ${open}. See \`perdure ops\`.`);
    });
}
