import type { Finding, Policies } from '../../contracts/policy.ts';
import type { FoundCommand } from './shell/commands.ts';
import { matchesExactly, matchLoosely, parsePattern } from './shell/patterns.ts';

const ANY_PUSH = 'git push *';
const PUSH = ANY_PUSH.split(' ');

const ASK_FIRST: Finding = {
  action: 'confirm',
  scope: 'workspace',
  basis: 'command',
  match: ANY_PUSH,
  reason: 'Pushing needs approval unless a rule allows it.',
  // It goes out under the requester's name, so they can answer for it whatever their other rights.
  approvers: ['requester', 'role:admin'],
};

/**
 * The one built-in rule, for a push that no written rule covers. It is not among a policy's rules, where it would make
 * every command that cannot be read wait for approval too.
 */
export function pushFindings({ organization, workspace }: Policies, commands: FoundCommand[]): Finding[] {
  const rules = [...organization.commands, ...workspace.commands];
  const isCovered = ({ words }: FoundCommand): boolean =>
    rules.some(({ match, action }) => {
      const pattern = parsePattern(match) ?? [];
      if (action !== 'allow' || match === ANY_PUSH) return matchLoosely(pattern, words) === 'yes';
      return matchesExactly(pattern, words);
    });
  return commands.some((found) => matchLoosely(PUSH, found.words) === 'yes' && !isCovered(found)) ? [ASK_FIRST] : [];
}
