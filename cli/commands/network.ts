import { Argument, type Command } from 'commander';
import type { NetworkAction, NetworkPolicy, NetworkRules } from '../../client/index.ts';
import { connect } from '../connect.ts';
import { formatTable, print, printJson, report } from '../output.ts';

const ACTIONS: NetworkAction[] = ['allow', 'confirm', 'deny'];
const HOSTS = 'such as example.com, "*.example.com", 10.0.0.0/8 or localhost:8000';
const ORGANIZATION = ['--organization', "change the organization's rules, which bind every workspace"] as const;

interface Level {
  organization?: boolean;
}

export function addNetworkCommands(program: Command): void {
  const network = program.command('network').description('See and change what sandboxes and tools may reach');

  network
    .command('ls', { isDefault: true })
    .description('List the rules')
    .option('--json', 'print one JSON object')
    .action(async ({ json }: { json?: boolean }) => {
      const policy = await (await connect()).network.get();
      if (json) printJson(policy);
      else printRules(policy);
    });

  network
    .command('check')
    .description('Say what the rules make of a host, without connecting to it')
    .argument('<destination>', 'a URL, or a host with an optional port')
    .option('--json', 'print one JSON object')
    .action(async (destination: string, { json }: { json?: boolean }) => {
      const verdict = await (await connect()).network.explain(destination);
      if (json) printJson(verdict);
      else print(verdict.reason);
    });

  for (const action of ACTIONS) {
    network
      .command(action)
      .description({ allow: 'Allow hosts', confirm: 'Ask for approval of hosts', deny: 'Deny hosts' }[action])
      .argument('<hosts...>', HOSTS)
      .option(...ORGANIZATION)
      .action((hosts: string[], level: Level) =>
        change(level, (rules) => {
          const others = without(rules, hosts);
          return { ...others, [action]: [...others[action], ...hosts] };
        }),
      );
  }

  network
    .command('default')
    .description('Decide for public hosts that no rule matches')
    .addArgument(new Argument('<action>').choices(ACTIONS))
    .option(...ORGANIZATION)
    .action((action: NetworkAction, level: Level) => change(level, (rules) => ({ ...rules, default: action })));

  network
    .command('rm')
    .description('Remove rules')
    .argument('<hosts...>', 'as `perdure network ls` shows them')
    .option(...ORGANIZATION)
    .action((hosts: string[], level: Level) =>
      change(level, (rules) => {
        const unknown = hosts.find((host) => !ACTIONS.some((action) => rules[action].includes(host)));
        if (unknown) throw new Error(`There is no rule ${unknown}. \`perdure network ls\` lists them.`);
        return without(rules, hosts);
      }),
    );

  network
    .command('grants')
    .description("List the hosts approved for a sandbox's life")
    .option('--json', 'print one JSON array')
    .action(async ({ json }: { json?: boolean }) => {
      const grants = await (await connect()).network.grants();
      if (json) return printJson(grants);
      const rows = grants.map(({ id, destination, sandboxId, createdAt }) => [id, destination, sandboxId, createdAt]);
      print(formatTable([['GRANT', 'HOST', 'SANDBOX', 'SINCE'], ...rows]));
    });

  network
    .command('revoke')
    .description('Withdraw one of them')
    .argument('<grant>')
    .action(async (id: string) => {
      await (await connect()).network.revokeGrant(id);
      report('Withdrawn.');
    });
}

async function change({ organization }: Level, edit: (rules: NetworkRules) => NetworkRules): Promise<void> {
  const { network } = await connect();
  const level = organization ? 'organization' : 'workspace';
  const current = (await network.get())[level] ?? { default: 'allow', allow: [], confirm: [], deny: [] };
  printRules(await network.set(level, { ...edit(current), seen: current }));
}

function without(rules: NetworkRules, hosts: string[]): NetworkRules {
  const rest = (action: NetworkAction): string[] => rules[action].filter((rule) => !hosts.includes(rule));
  return { ...rules, allow: rest('allow'), confirm: rest('confirm'), deny: rest('deny') };
}

function printRules(policy: NetworkPolicy): void {
  const rows = (['organization', 'workspace'] as const).flatMap((level) => {
    const rules = policy[level];
    if (!rules) return [];
    const named = ACTIONS.toReversed().flatMap((action) => rules[action].map((host) => [level, action, host]));
    return [...named, [level, rules.default, '(any other public host)']];
  });
  print(formatTable([['SET BY', 'ACTION', 'HOST'], ...rows]));
}
