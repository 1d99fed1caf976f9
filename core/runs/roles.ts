import type { AgentRole } from '../../contracts/agent.ts';
import { matchesWildcard } from '../policy/wildcard.ts';

export const DEFAULT_ROLE = 'general';

export const BUILT_IN_ROLES: AgentRole[] = [
  { name: DEFAULT_ROLE, description: 'Any task, with every tool.', instructions: '' },
  {
    name: 'researcher',
    description: 'Finds and weighs sources, and reports findings with their addresses.',
    instructions: `Search broadly, then read the best sources in full: a snippet is not evidence.
Prefer primary and recent sources, and check each figure that matters against a second one.
Give every finding with the address that you read it at, and its date. Say where sources disagree, and what you could not find.`,
  },
  {
    name: 'coder',
    description: 'Writes, changes and tests code.',
    instructions: `Read the code around a change, and follow its conventions. Reproduce a fault before you mend it.
Make the smallest change that does the whole job, and run the tests. Never weaken a test to make it pass.
Report the files that you changed, what you ran, and how that ended.`,
  },
  {
    name: 'analyst',
    description: 'Works out figures and charts from data files.',
    instructions: `Look at the raw file first: its encoding, separators, title rows, units, gaps and duplicates.
Compute every figure with code, keep the script beside the result, and check totals against the source.
Give charts a title, labelled axes and units. Report each assumption that changes the answer.`,
  },
  {
    name: 'reporter',
    description: 'Turns findings into a finished report, slides or a page.',
    instructions: `Write for a reader who has not seen the work: the conclusion first, then the evidence.
Use only the findings and files that you are given, and keep each claim's source as a link. Mark a gap instead of filling it.
Open what you made to check it, and report its path.`,
  },
];

/** A workspace's role replaces the built-in one of its name. */
export function allRoles(own: AgentRole[]): AgentRole[] {
  return [...new Map([...BUILT_IN_ROLES, ...own].map((role) => [role.name, role])).values()];
}

export function allowsTool({ tools }: AgentRole, name: string): boolean {
  return tools?.some((pattern) => matchesWildcard(pattern, name)) ?? true;
}
