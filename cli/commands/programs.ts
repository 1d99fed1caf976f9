import type { Cli } from '../command.ts';

export function addProgramCommands(program: Cli): void {
  const programs = program.sub(
    'programs',
    "List and fetch the big programs that this host's sandboxes get on first need",
  );

  programs
    .sub('ls', 'List the sets, and whether this host has each', { isDefault: true })
    .option('--json', 'print JSON')
    .action(async ({ json = false }: { json?: boolean }) => (await import('../stack/programs.ts')).showSets(json));

  programs
    .sub('fetch [sets...]', 'Fetch these sets, or all, so that nobody waits for them')
    .action(async (names: string[]) => (await import('../stack/programs.ts')).fetchAhead(names));
}
