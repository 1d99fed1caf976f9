import type { Client, OfferedApproval, Verdict } from '../../client/index.ts';
import { parseExact } from '../../contracts/exact-json.ts';
import type { Cli } from '../command.ts';
import { UsageError } from '../exit.ts';
import { listAll } from '../listing.ts';
import { formatTable, print, printable, printJson, report } from '../output.ts';
import { describeApproval } from '../render-approval.ts';

interface DecideOptions {
  reason?: string;
  forRun?: boolean;
  forSandbox?: boolean;
  command?: string;
  arguments?: string;
  revision?: string;
}

const REASON = ['--reason <text>', 'what the model is told'] as const;

export function addApprovalCommands(program: Cli): void {
  program
    .sub('approvals [id]', 'List pending approvals, or show one in full')
    .option('--json', 'print JSON')
    .remote(list);

  program
    .sub('approve <id>', 'Let a waiting call run')
    .option('--for-run', 'also allow calls under the same rules for the rest of the run')
    .option('--for-sandbox', 'allow a host until the sandbox is recycled or reset')
    .option('--command <text>', 'run this command instead')
    .option('--arguments <json>', 'run the tool with these arguments instead')
    .option('--revision <number>', 'if someone has edited the call, the revision that you read')
    .option(...REASON)
    .result(approve, showOutcome);

  program
    .sub('reject <id>', 'Refuse a waiting call')
    .option(...REASON)
    .result((client, id: string, { reason }: DecideOptions) => client.approvals.reject(id, { reason }), showOutcome);

  program
    .sub('explain <command>', "Say how the team's policy judges a command, and why")
    .result((client, command: string) => client.policy.explain({ command }), showVerdict);
}

function showVerdict({ action, findings }: Verdict): void {
  const rows = findings.map(({ scope, basis, match, reason = '' }) => [`  ${scope}`, basis, match, reason]);
  print(`${action}\n${formatTable(rows)}`);
}

async function list({ approvals }: Client, id: string | undefined, { json }: { json?: boolean }): Promise<void> {
  if (id) return json ? printJson(await approvals.get(id)) : print(describeApproval(await approvals.get(id)));
  const pending = await listAll((page) => approvals.list(page));
  if (json) return printJson(pending);
  if (pending.length === 0) return report('Nothing waits for approval.');
  const rows = pending.map(({ id, runId, memberName, title }) => [id, runId, memberName, title]);
  print(formatTable([['APPROVAL', 'RUN', 'ASKED BY', 'CALL'], ...rows]));
}

async function approve({ approvals }: Client, id: string, options: DecideOptions): Promise<OfferedApproval> {
  const { reason, forRun, forSandbox, revision = 0 } = options;
  const edited = editedArguments(options);
  if (forRun && (await approvals.get(id)).subject.kind === 'network') {
    throw new UsageError('A host cannot be allowed for a run. Approve it for one call, or with --for-sandbox.');
  }
  if (forSandbox && (await approvals.get(id)).subject.kind !== 'network') {
    throw new UsageError('--for-sandbox is for hosts. Approve this once, or with --for-run.');
  }
  const reach = forRun || forSandbox ? 'lasting' : 'once';
  return approvals.approve(id, { reason, reach, revision: Number(revision), arguments: edited });
}

function editedArguments({ command, arguments: written }: DecideOptions): Record<string, unknown> | undefined {
  if (written === undefined) return command === undefined ? undefined : { command };
  if (command !== undefined) throw new UsageError('Give --command or --arguments, not both.');
  try {
    return parseExact(written) as Record<string, unknown>;
  } catch {
    throw new UsageError('--arguments must be one JSON object.');
  }
}

function showOutcome(approval: OfferedApproval): void {
  if (approval.status === 'pending') return report('Recorded. Someone else must agree as well.');
  report(`${approval.status === 'approved' ? 'Approved' : 'Rejected'}: ${printable(approval.title)}`);
}
