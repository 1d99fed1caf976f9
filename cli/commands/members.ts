import { Option } from 'commander';
import type { Client, OneTimeLink, OrganizationRole, Role } from '../../client/index.ts';
import { hasTerminal } from '../../contracts/rights.ts';
import { Refusal } from '../../core/platform/errors.ts';
import type { Cli } from '../command.ts';
import { connect } from '../connect.ts';
import { UsageError } from '../exit.ts';
import { printLink, report } from '../output.ts';

interface Rights {
  role?: Role;
  approve?: boolean;
  terminal?: boolean;
  organizationRole?: OrganizationRole;
}

const roleOption = (): Option => new Option('--role <role>').choices(['owner', 'admin', 'member', 'viewer']);

export function addMemberCommands(program: Cli): void {
  const members = program.sub('members', "List, change and remove the workspace's members");
  members.ls('List the members', (client) => client.members.list(), {
    MEMBER: ({ id }) => id,
    NAME: ({ name }) => name,
    EMAIL: ({ email }) => email,
    ROLE: ({ role }) => role,
    APPROVES: ({ canApprove }) => (canApprove ? 'yes' : 'no'),
    TERMINAL: (member) => (hasTerminal(member) ? 'yes' : 'no'),
  });

  members
    .sub('set', "Change a member's rights")
    .argument('<member>', 'an id or an email address')
    .addOption(roleOption())
    .option('--approve', 'give the right to approve')
    .option('--no-approve', 'take it away')
    .option('--terminal', 'give the right to use a terminal')
    .option('--no-terminal', 'take it away')
    .choice('--organization-role <role>', '', ['admin', 'member'])
    .action(async (who: string, options: Rights) => {
      if (Object.keys(options).length === 0) throw new UsageError('Say what to change, such as --role admin.');
      const { approve: canApprove, terminal: canUseTerminal, ...roles } = options;
      const client = await connect();
      const member = await client.members.change(await findMemberId(client, who), {
        ...roles,
        canApprove,
        canUseTerminal,
      });
      report(`${member.name} has the role ${member.role}, and ${member.canApprove ? 'can' : 'cannot'} approve.`);
      if (canUseTerminal !== undefined) report(`They ${hasTerminal(member) ? 'can' : 'cannot'} use a terminal.`);
    });

  members
    .sub('remove', 'Remove a member; their keys, streams and runs stop at once')
    .argument('<member>', 'an id or an email address')
    .remote(async (client, who: string) => {
      await client.members.remove(await findMemberId(client, who));
      report('Removed.');
    });

  addInvitationCommands(program);

  program
    .sub('sign-in-link', "Print a one-time link that sets someone's password")
    .argument('[email]', "by default, the local owner's")
    .result((client, email?: string) => client.account.signInLink(email), printLink);
}

function addInvitationCommands(program: Cli): void {
  program
    .sub('invite', 'Print a link that lets one person join the workspace')
    .argument('[email]', 'the only address that can accept it')
    .addOption(roleOption().default('member'))
    .option('--approve', 'with the right to approve')
    .result(invite, printLink);

  const invitations = program.sub('invitations', 'List and withdraw open invitations');
  invitations.ls('List the open invitations', (client) => client.invitations.list(), {
    INVITATION: ({ id }) => id,
    FOR: ({ email }) => email ?? 'anyone with the link',
    ROLE: ({ role }) => role,
    EXPIRES: ({ expiresAt }) => expiresAt,
  });
  invitations.sub('revoke <invitation>', 'Withdraw an invitation').remote(async (client, id: string) => {
    await client.invitations.revoke(id);
    report('Withdrawn.');
  });
}

export async function findMemberId(client: Client, who: string): Promise<string> {
  const member = (await client.members.list()).find(({ id, email }) => id === who || email === who.toLowerCase());
  if (!member) throw new Refusal('not_found', `${who} is not a member. \`perdure members\` lists them.`);
  return member.id;
}

async function invite(client: Client, email: string | undefined, { role, approve }: Rights): Promise<OneTimeLink> {
  const invitation = await client.invitations.create({ email, role, canApprove: approve });
  if (/^(127\.|localhost$|\[::1])/.test(new URL(invitation.url).hostname)) {
    report('The link opens only on this machine. To let others in, set PERDURE_HOST and PERDURE_PUBLIC_URL.');
  }
  return invitation;
}
