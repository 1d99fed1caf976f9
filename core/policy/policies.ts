import { isDeepStrictEqual } from 'node:util';
import type { Policies, Policy, PolicyRule, PolicyScope } from '../../contracts/policy.ts';
import type { Database } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { hasRole, type Actor } from '../tenancy/actor.ts';
import { readBothLevels, withDefaults } from '../tenancy/settings.ts';
import { parsePattern } from './shell/patterns.ts';
import { areEnough, describeTerms, listPeople, type Person } from './terms.ts';

export async function getPolicies(db: Database, where: { workspaceId: string }): Promise<Policies> {
  const { organization, workspace } = await readBothLevels(db, where, 'policy');
  return { organization: withDefaults('policy', organization), workspace };
}

export async function checkPolicy(
  db: Database,
  { organizationId, workspaceId }: Actor,
  scope: PolicyScope,
  policy: Policy,
  stored: Policy,
): Promise<void> {
  const people = await listPeople(db, scope === 'workspace' ? { workspaceId } : { organizationId });
  const problems = findProblems(policy, stored, people);
  if (problems.length > 0) throw new Refusal('invalid', problems.join('\n'));
}

/** Terms that are stored already are not held against it: their approvers may have left since. */
function findProblems(policy: Policy, stored: Policy, people: Person[]): string[] {
  const problems = (['commands', 'tools'] as const).flatMap((list) => {
    const earlier = Map.groupBy(stored[list], ({ match }) => match);
    return policy[list].flatMap((rule, index) => {
      const isKept = earlier.get(rule.match)?.some((old) => isDeepStrictEqual(termsOf(old), termsOf(rule)));
      const problem = problemInPattern(list, rule.match) ?? (isKept ? undefined : problemInTerms(rule, people));
      return problem ? `policy.${list}.${index}: ${problem}` : [];
    });
  });
  const inDefault = policy.default !== stored.default && problemInTerms({ action: policy.default }, people);
  return inDefault ? [`policy.default: ${inDefault}`, ...problems] : problems;
}

function termsOf({ action, approvers, approvals = 1, barRequester = false }: PolicyRule): unknown[] {
  return [action, approvers, approvals, barRequester];
}

function problemInPattern(list: 'commands' | 'tools', match: string): string | undefined {
  if (list === 'tools')
    return /^[\w*-]+$/.test(match) ? undefined : `"${match}" is not a tool's name, with or without *.`;
  return parsePattern(match)
    ? undefined
    : `"${match}" is not one plain command, such as "git push *". Each command of a pipeline is matched by itself.`;
}

function problemInTerms(rule: Omit<PolicyRule, 'match'>, people: Person[]): string | undefined {
  if (rule.action !== 'confirm') return undefined;
  const stranger = rule.approvers?.find(
    (name) => name.includes('@') && !people.some(({ email, canApprove }) => canApprove && email.toLowerCase() === name),
  );
  if (stranger) return `${stranger} is not a member with the right to approve.`;
  const satisfiable = people.some((requester) => {
    const colleagues = people.filter(({ workspaceId }) => workspaceId === requester.workspaceId);
    return hasRole(requester, 'member') && areEnough(rule, colleagues, requester.memberId);
  });
  return satisfiable ? undefined : `Nobody could approve this: it needs ${describeTerms(rule)}.`;
}
