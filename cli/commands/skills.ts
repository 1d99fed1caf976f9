import { InvalidArgumentError } from 'commander';
import type { Client, InstallScope, Skill, SkillScope } from '../../client/index.ts';
import { truncate } from '../../core/platform/text.ts';
import type { AddOptions } from '../add-skills.ts';
import type { Cli } from '../command.ts';
import { describeShadowing } from '../describe-shadowing.ts';
import { UsageError } from '../exit.ts';
import { saveDownload } from '../local-files.ts';
import { formatTable, print, printJson, report } from '../output.ts';

const INSTALL_SCOPES = ['organization', 'workspace', 'member'];

interface Chosen {
  api: Client['skills'];
  skill: Skill;
  newest: number;
  versions: (number | undefined)[];
  options: { json?: boolean; to: InstallScope; output?: string; force?: boolean };
}

export function addSkillCommands(program: Cli): void {
  const skills = program.sub('skills', 'Teach the agent how your team does things');

  /** A command about one skill, whose further arguments are version numbers. */
  function about(
    verb: string,
    description: string,
    versions: string[],
    act: (chosen: Chosen) => Promise<void> | void,
  ): Cli {
    const command = skills.sub(`${verb} <name>`, description);
    for (const version of versions) command.argument(version, 'a version number', parseVersion);
    const scopes = ['built-in', ...INSTALL_SCOPES, 'draft'];
    return command.choice('--scope <scope>', 'if several have the name', scopes).remote(async ({ skills: api }) => {
      const [name, ...numbers] = command.processedArgs as [string, ...(number | undefined)[]];
      const { scope, ...options } = command.opts<Chosen['options'] & { scope?: SkillScope }>();

      const skill = choose(await api.list(), name, scope, verb === 'publish');
      await act({ api, skill, newest: skill.versions[0]?.number ?? 1, versions: numbers, options });
    });
  }

  skills.ls('List the catalog', (client) => client.skills.list(), {
    NAME: ({ name }) => name,
    SCOPE: ({ scope }) => scope,
    VERSION: ({ installedVersion, versions }) => `${installedVersion ?? '-'} of ${versions.length}`,
    STATE: stateOf,
    DESCRIPTION: ({ description }) => truncate(description, 60),
  });

  skills
    .sub('add', 'Install the skills in a folder, zip, Markdown file or git repository, and enable them here')
    .argument('<source>', 'a path, or an https:// address')
    .choice('--scope <scope>', '`member` means yours alone', INSTALL_SCOPES, 'workspace')
    .option('--no-upgrade', 'keep the installed version, and only add the new one to the catalog')
    .option('--ref <ref>', 'a branch or tag of the repository')
    .option('--path <folder>', 'a folder of the repository')
    .option('--json', 'print what was added, and what was not')
    .action(async (source: string, options: AddOptions) =>
      (await import('../add-skills.ts')).addSkills(source, options),
    );

  about('show', 'List its versions', [], show).option('--json', 'print the skill');
  about('diff', 'Compare two versions: by default, the installed one and the newest', ['[from]', '[to]'], diff);

  for (const verb of ['enable', 'disable']) {
    about(verb, `Turn it ${verb === 'enable' ? 'on' : 'off'} in this workspace`, [], async ({ api, skill }) => {
      report(`${skill.name} is ${stateOf(await api.change(skill.id, { enabled: verb === 'enable' }))}.`);
    });
  }
  about('install', 'Give new runs a version: by default, the newest', ['[version]'], (chosen) =>
    install(chosen, chosen.versions[0] ?? chosen.newest),
  );
  about('rollback', 'Install the version before the installed one', [], (chosen) => {
    const { name, versions, installedVersion } = chosen.skill;
    const earlier = versions.find(({ number, revokedAt }) => !revokedAt && number < (installedVersion ?? Infinity));
    if (!earlier) throw new Error(`${name} has no earlier version.`);
    return install(chosen, earlier.number);
  });
  about(
    'revoke',
    'Withdraw a version for good, also from runs under way',
    ['<version>'],
    async ({ api, skill, versions }) => {
      const { installedVersion } = await api.revoke(skill.id, versions[0] ?? 0);
      report(
        `Revoked. ${installedVersion ? `Version ${installedVersion}` : 'No version'} of ${skill.name} is installed.`,
      );
    },
  );
  about('publish', 'Install a draft, or a copy of a skill, in a scope', [], async ({ api, skill, options }) => {
    const copy = await api.publish(skill.id, options.to);
    report(
      `Published ${copy.name} as version ${copy.installedVersion} of the ${options.to}.${describeShadowing(copy)}`,
    );
  }).choice('--to <scope>', 'who gets it', INSTALL_SCOPES, 'workspace');
  about('download', 'Save a version as a zip', ['[version]'], async ({ api, skill, newest, versions, options }) => {
    const version = versions[0] ?? skill.installedVersion ?? newest;
    await saveDownload(await api.download(skill.id, version), `${skill.name}-${version}.zip`, options);
  })
    .option('-o, --output <path>', 'a file, a folder, or - for standard output')
    .option('--force', 'replace a file that exists');
  about('rm', 'Uninstall it, keeping its versions, or delete a draft', [], async ({ api, skill }) => {
    await api.uninstall(skill.id);
    report(`${skill.scope === 'draft' ? 'Deleted' : 'Uninstalled'} ${skill.name}.`);
  });
}

function choose(all: Skill[], name: string, scope: SkillScope | undefined, preferDraft: boolean): Skill {
  const named = all.filter((skill) => [skill.name, skill.id].includes(name) && (scope ?? skill.scope) === skill.scope);
  const last = named.at(-1);
  if (!last) throw new Error(`There is no ${scope ? `${scope} ` : ''}skill ${name}. \`perdure skills ls\` lists them.`);
  if (named.length === 1 || (preferDraft && last.scope === 'draft')) return last;
  throw new UsageError(
    `Several skills are named ${name}. Add --scope with ${named.map((one) => one.scope).join(' or ')}.`,
  );
}

function parseVersion(text: string): number {
  if (!/^v?[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('A version is a number, such as 2.');
  return Number(text.replace('v', ''));
}

function stateOf({ scope, installedVersion, enabled, shadowed, missingSecrets }: Skill): string {
  if (installedVersion === null) return scope === 'draft' ? 'not published' : 'not installed';
  if (!enabled) return 'disabled';
  if (shadowed) return 'shadowed';
  return missingSecrets.length > 0 ? `enabled, but needs ${missingSecrets.join(', ')}` : 'enabled';
}

function show({ skill, options }: Chosen): void {
  if (options.json) return printJson(skill);
  const rows = skill.versions.map(({ number, revokedAt, createdAt, source }) => {
    const state = revokedAt ? 'revoked' : number === skill.installedVersion ? 'installed' : '';
    return [String(number), state, createdAt, source];
  });
  print(`${skill.name} (${skill.scope}, ${stateOf(skill)})\n${skill.description}\n`);
  print(formatTable([['VERSION', 'STATE', 'ADDED', 'SOURCE'], ...rows]));
}

async function diff({ api, skill, newest, versions: [from, to] }: Chosen): Promise<void> {
  const changes = await api.diff(skill.id, { from: from ?? skill.installedVersion ?? undefined, to: to ?? newest });
  if (changes.length === 0) report('They do not differ.');
  for (const change of changes)
    print(change.diff?.trimEnd() ?? `${change.path} was ${change.change}, and cannot be shown.`);
}

async function install({ api, skill }: Chosen, installedVersion: number): Promise<void> {
  await api.change(skill.id, { installedVersion });
  report(`Version ${installedVersion} of ${skill.name} is installed. Runs under way keep theirs.`);
}
