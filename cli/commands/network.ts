import { Argument } from 'commander';
import type { NetworkAction, NetworkPolicy, NetworkRules } from '../../client/index.ts';
import type { Cli } from '../command.ts';
import { connect } from '../connect.ts';
import { formatTable, print, report } from '../output.ts';

const ACTIONS: NetworkAction[] = ['allow', 'confirm', 'deny'];
const HOSTS = 'such as example.com, "*.example.com", 10.0.0.0/8 or localhost:8000';
const ORGANIZATION = ['--organization', "change the organization's rules, which bind every workspace"] as const;

interface Level {
  organization?: boolean;
}

export function addNetworkCommands(program: Cli): void {
  const network = program.sub('network', 'See and change what sandboxes and tools may reach');

  network.sub('ls', 'List the rules', { isDefault: true }).result((client) => client.network.get(), printRules);

  network
    .sub('check', 'Say what the rules make of a host, without connecting to it')
    .argument('<destination>', 'a URL, or a host with an optional port')
    .result(
      (client, destination: string) => client.network.explain(destination),
      ({ reason }) => print(reason),
    );

  for (const action of ACTIONS) {
    network
      .sub(action, { allow: 'Allow hosts', confirm: 'Ask for approval of hosts', deny: 'Deny hosts' }[action])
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
    .sub('default', 'Decide for public hosts that no rule matches')
    .addArgument(new Argument('<action>').choices(ACTIONS))
    .option(...ORGANIZATION)
    .action((action: NetworkAction, level: Level) => change(level, (rules) => ({ ...rules, default: action })));

  network
    .sub('rm', 'Remove rules')
    .argument('<hosts...>', 'as `perdure network ls` shows them')
    .option(...ORGANIZATION)
    .action((hosts: string[], level: Level) =>
      change(level, (rules) => {
        const unknown = hosts.find((host) => !ACTIONS.some((action) => rules[action].includes(host)));
        if (unknown) throw new Error(`There is no rule ${unknown}. \`perdure network ls\` lists them.`);
        return without(rules, hosts);
      }),
    );

  network.sub('grants', "List the hosts approved for a sandbox's life").table((client) => client.network.grants(), {
    GRANT: ({ id }) => id,
    HOST: ({ destination }) => destination,
    SANDBOX: ({ sandboxId }) => sandboxId,
    SINCE: ({ createdAt }) => createdAt,
  });

  network.sub('revoke <grant>', 'Withdraw one of them').remote(async (client, id: string) => {
    await client.network.revokeGrant(id);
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
