import type { Finding, Policies, Verdict } from '../../../contracts/policy.ts';
import type { CallRef, Signalled, Wait } from '../../../contracts/workflows.ts';
import { findApproval, findUnapproved, type ApprovalRow } from '../../approvals/approvals.ts';
import { describeRefusal } from '../../approvals/votes.ts';
import { recordAudit } from '../../audit/record.ts';
import { readMessageText } from '../../conversations/messages.ts';
import type { Log } from '../../events/log.ts';
import type { Database } from '../../platform/database.ts';
import { isOutage, Refusal } from '../../platform/errors.ts';
import { truncate } from '../../platform/text.ts';
import { describeFindings, judge, toGatedCall } from '../../policy/gate.ts';
import { getPolicies } from '../../policy/policies.ts';
import { changeRunAndRoot, rootOf, type ActiveRun, type OpenCall } from '../../runs/active-run.ts';
import { findOpenCalls } from '../../runs/interrupted-calls.ts';
import { refusalBySkills } from '../../skills/in-runs.ts';
import type { Tool } from '../../tools/tool.ts';
import { settleApproval, waitFor } from '../../waits/approvals.ts';
import { askApproval } from '../../waits/ask.ts';
import type { Agent } from '../agent.ts';
import { schemaOf, type Toolbox } from '../setup/toolbox.ts';
import { findOpenCall } from './open-calls.ts';

export interface Admitted {
  tool: Tool;
  input: unknown;
  title: string;
  /** For the model, ahead of the result. */
  preface: string;
}

export type Admission = Admitted | { refusal: string; pin?: string } | { wait: Wait };

interface AtGate {
  ref: CallRef & Signalled;
  run: ActiveRun;
  call: OpenCall;
  tools: Toolbox;
}

type Checked = Pick<Admitted, 'tool' | 'input'>;

const DO_NOT_EVADE = 'Do not look for another way to do the same thing. Go on without it, or tell the person.';

/** The one gate. Every call of every agent passes it just before it runs, also after it was approved. */
export async function admitCall(agent: Agent, at: AtGate): Promise<Admission> {
  const { db } = agent;
  const { run, call, tools } = at;
  const found = call.approvalId ? await findApproval(db, call.approvalId) : undefined;
  const approval = found && (await settleApproval(agent, at, found));
  if (approval?.status === 'pending') return { wait: waitFor(approval) };
  if (approval && approval.status !== 'approved')
    return { refusal: `Not run: ${describeRefusal(approval)}\n${DO_NOT_EVADE}` };

  const checked = tools.check(approvedCall(approval) ?? call);
  if (!checked.tool) return { refusal: checked.problem };
  const admitted = { ...checked, preface: prefaceOf(approval) };
  // One that has started is past judging: refusing it now would hide what it did.
  if (call.startedAt) return admitted;

  const bySkills = await refusalBySkills(db, at, checked);
  if (bySkills) {
    const { skill, ...refusal } = bySkills;
    await auditDenial(db, at, checked, { skill });
    return refusal;
  }

  const { action, findings } = judgeCall(await getPolicies(db, run), checked);
  if (action === 'allow') return admitted;
  if (action === 'deny') {
    await auditDenial(db, at, checked, { findings });
    return { refusal: `Not run: the team's policy denies it. ${describeFindings(findings)}\n${DO_NOT_EVADE}` };
  }
  if ((await findUnapproved(db, rootOf(run).runId, findings, approval)).length === 0) return admitted;

  const problem = await changeRunAndRoot(db, run, (root) => requestForReply(root, at));
  if (problem) return { refusal: `Not run: ${problem}` };
  const asked = await findOpenCall(db, call.id);
  return asked ? admitCall(agent, { ...at, call: asked }) : { refusal: 'Not run.' };
}

function auditDenial(db: Database, { run, call }: AtGate, { tool, input }: Checked, cause: object): Promise<void> {
  const { workspaceId, memberId } = run;
  const gated = toGatedCall(tool.name, input);
  const details = { ...gated, command: gated.command && truncate(gated.command, 2000), ...cause };
  const { runId } = rootOf(run);
  return recordAudit(db, { workspaceId, memberId, runId, action: 'call.denied', target: call.id, details });
}

function judgeCall(policies: Policies, { tool, input }: Checked): Omit<Verdict, 'commands'> {
  const verdict = judge(policies, toGatedCall(tool.name, input));
  if (!tool.confirmation || verdict.action === 'deny') return verdict;
  const own: Finding = {
    action: 'confirm',
    scope: 'workspace',
    basis: 'built-in',
    match: tool.name,
    reason: tool.confirmation,
    approvers: ['requester'],
  };
  return { action: 'confirm', findings: [own, ...verdict.findings.filter(({ action }) => action === 'confirm')] };
}

/** Asks about every call of the reply that needs it, so that nobody has to come back for each. */
async function requestForReply(root: Log, { run, call: first, tools }: AtGate): Promise<string | undefined> {
  const { tx } = root;
  const { runId } = rootOf(run);
  const policies = await getPolicies(tx, run);
  const reply = await readMessageText(tx, first.messageId);

  for (const call of await findOpenCalls(tx, run.id)) {
    const isFirst = call.id === first.id;
    if (call.startedAt || call.approvalId !== (isFirst ? first.approvalId : null)) continue;
    const earlier = call.approvalId ? await findApproval(tx, call.approvalId) : undefined;
    const checked = tools.check(approvedCall(earlier) ?? call);
    if (!checked.tool) continue;
    const { action, findings } = judgeCall(policies, checked);
    if (action !== 'confirm' || (await findUnapproved(tx, runId, findings, earlier)).length === 0) continue;
    const input = checked.input as Record<string, unknown>;
    try {
      const { id: approvalId } = await askApproval(root, run, {
        callId: call.id,
        subject: { kind: 'call', tool: checked.tool.name, arguments: input },
        parameters: schemaOf(checked.tool),
        agentReason: reasonFor(input, reply),
        findings,
      });
      await tx.updateTable('openCalls').set({ approvalId, waitingOn: 'approval' }).where('id', '=', call.id).execute();
    } catch (error) {
      if (!(error instanceof Refusal) || isOutage(error)) throw error;
      if (isFirst) return error.message;
    }
  }
  return undefined;
}

/** Only the words that lead up to the call: the rest of the reply may be private. */
function reasonFor({ reason }: Record<string, unknown>, replyText: string): string {
  const paragraphs = replyText.trim().split(/\n\s*\n/);
  return truncate(typeof reason === 'string' ? reason : (paragraphs.at(-1) ?? ''), 500);
}

function approvedCall(approval: ApprovalRow | undefined): { name: string; arguments: string } | undefined {
  const subject = approval?.subject;
  return subject?.kind === 'call' ? { name: subject.tool, arguments: JSON.stringify(subject.arguments) } : undefined;
}

function prefaceOf(approval: ApprovalRow | undefined): string {
  if (!approval) return '';
  const edit =
    approval.revision > 0 ? [`An approver changed the arguments to ${approvedCall(approval)?.arguments}`] : [];
  const remarks = approval.votes.flatMap(({ name, reason }) => (reason ? `${name} approved, saying: ${reason}` : []));
  return [...edit, ...remarks].map((line) => `[${line}]\n`).join('');
}
