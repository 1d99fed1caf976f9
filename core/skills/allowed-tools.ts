import type { Policy, PolicyRule } from '../../contracts/policy.ts';
import { judge, type GatedCall } from '../policy/gate.ts';

/** What other agents call our tools, in lower case. */
const OUR_NAMES = new Map(
  Object.entries({
    read: 'read_file',
    write: 'write_file',
    edit: 'edit_file',
    multiedit: 'edit_file',
    str_replace: 'edit_file',
    ls: 'glob',
    webfetch: 'web_fetch',
    websearch: 'web_search',
    task: 'delegate',
    agent: 'delegate',
    bash: 'bash',
    glob: 'glob',
    grep: 'grep',
  }),
);

const OPEN: Policy = { default: 'allow', commands: [], tools: [] };

/** At commas and spaces outside brackets. */
export function splitTools(text: string): string[] {
  return text.match(/(?:[^\s,(]|\((?:[^()]|\([^()]*\))*\)?)+/g) ?? [];
}

export function describeLooseEntries(entries: string[]): string[] {
  return entries.flatMap((entry) => {
    const { tool, detail } = readEntry(entry);
    return detail && tool !== 'bash' ? `${entry} allows all of ${tool}: only commands can be narrowed further.` : [];
  });
}

/** Judged as a policy that denies by default, so that `git status; rm -r .` does not pass for `Bash(git:*)`. */
export function allowsCall(entries: string[], call: GatedCall): boolean {
  const policy: Policy = { default: 'deny', commands: [], tools: [] };
  for (const { tool, detail } of entries.map(readEntry)) {
    if (tool === 'bash' && detail) policy.commands.push(allow(detail.replace(/:\s*\*$/, ' *')));
    else policy.tools.push(allow(tool));
  }
  return judge({ organization: OPEN, workspace: policy }, call).action === 'allow';
}

function allow(match: string): PolicyRule {
  return { match, action: 'allow' };
}

function readEntry(entry: string): { tool: string; detail: string } {
  const [, name = '', detail = ''] = /^([^(]*)(?:\((.*?)\)?)?$/s.exec(entry) ?? [];
  const ofConnector = /^mcp__(.+?)(?:$|__(.+))/s.exec(name);
  const tool = ofConnector
    ? `${ofConnector[1]}__${ofConnector[2] ?? '*'}`
    : (OUR_NAMES.get(name.toLowerCase()) ?? name);
  return { tool, detail: detail.trim() === '*' ? '' : detail.trim() };
}
