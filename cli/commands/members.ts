import { Option, type Command } from 'commander';
import type { Client, OneTimeLink, OrganizationRole, Role } from '../../client/index.ts';
import { hasTerminal } from '../../contracts/rights.ts';
import { Refusal } from '../../core/platform/errors.ts';
import { connect } from '../connect.ts';
import { UsageError } from '../exit.ts';
import { addListing } from '../listing.ts';
import { print, printJson, report } from '../output.ts';

interface Rights {
  role?: Role;
  approve?: boolean;
  terminal?: boolean;
  organizationRole?: OrganizationRole;
}

const roleOption = (): Option => new Option('--role <role>').choices(['owner', 'admin', 'member', 'viewer']);

export function addMemberCommands(program: Command): void {
  const members = program.command('members').description("List, change and remove the workspace's members");
  addListing(members, 'List the members', (client) => client.members.list(), {
    MEMBER: ({ id }) => id,
    NAME: ({ name }) => name,
    EMAIL: ({ email }) => email,
    ROLE: ({ role }) => role,
    APPROVES: ({ canApprove }) => (canApprove ? 'yes' : 'no'),
    TERMINAL: (member) => (hasTerminal(member) ? 'yes' : 'no'),
  });

  members
    .command('set')
    .description("Change a member's rights")
    .argument('<member>', 'an id or an email address')
    .addOption(roleOption())
    .option('--approve', 'give the right to approve')
    .option('--no-approve', 'take it away')
    .option('--terminal', 'give the right to use a terminal')
    .option('--no-terminal', 'take it away')
    .addOption(new Option('--organization-role <role>').choices(['admin', 'member']))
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
    .command('remove')
    .description('Remove a member; their keys, streams and runs stop at once')
    .argument('<member>', 'an id or an email address')
    .action(async (who: string) => {
      const client = await connect();
      await client.members.remove(await findMemberId(client, who));
      report('Removed.');
    });

  addInvitationCommands(program);

  program
    .command('sign-in-link')
    .description("Print a one-time link that sets someone's password")
    .argument('[email]', "by default, the local owner's")
    .option('--json', 'print {url, expiresAt}')
    .action(async (email: string | undefined, { json }: { json?: boolean }) =>
      printLink(await (await connect()).account.signInLink(email), json),
    );
}

function addInvitationCommands(program: Command): void {
  program
    .command('invite')
    .description('Print a link that lets one person join the workspace')
    .argument('[email]', 'the only address that can accept it')
    .addOption(roleOption().default('member'))
    .option('--approve', 'with the right to approve')
    .option('--json', 'print the invitation')
    .action(async (email: string | undefined, options: { role: Role; approve?: boolean; json?: boolean }) => {
      const { role, approve: canApprove, json } = options;
      const invitation = await (await connect()).invitations.create({ email, role, canApprove });
      printLink(invitation, json);
      if (/^(127\.|localhost$|\[::1])/.test(new URL(invitation.url).hostname)) {
        report('It opens only on this machine. To let others in, set PERDURE_HOST and PERDURE_PUBLIC_URL.');
      }
    });

  const invitations = program.command('invitations').description('List and withdraw open invitations');
  addListing(invitations, 'List the open invitations', (client) => client.invitations.list(), {
    INVITATION: ({ id }) => id,
    FOR: ({ email }) => email ?? 'anyone with the link',
    ROLE: ({ role }) => role,
    EXPIRES: ({ expiresAt }) => expiresAt,
  });
  invitations
    .command('revoke')
    .description('Withdraw an invitation')
    .argument('<invitation>')
    .action(async (id: string) => {
      await (await connect()).invitations.revoke(id);
      report('Withdrawn.');
    });
}

export async function findMemberId(client: Client, who: string): Promise<string> {
  const member = (await client.members.list()).find(({ id, email }) => id === who || email === who.toLowerCase());
  if (!member) throw new Refusal('not_found', `${who} is not a member. \`perdure members\` lists them.`);
  return member.id;
}

function printLink(link: OneTimeLink, json = false): void {
  if (json) return printJson(link);
  print(link.url);
  report(`It works once, until ${link.expiresAt}.`);
}
