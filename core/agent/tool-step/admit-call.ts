import type { Finding, Policies, Verdict } from '../../../contracts/policy.ts';
import type { CallRef, Signalled, Wait } from '../../../contracts/workflows.ts';
import { findApproval, findUnapproved, requestApproval, type ApprovalRow } from '../../approvals/approvals.ts';
import { describeRefusal } from '../../approvals/votes.ts';
import { recordAudit } from '../../audit/record.ts';
import type { Log } from '../../events/log.ts';
import type { Database } from '../../platform/database.ts';
import { isOutage, Refusal } from '../../platform/errors.ts';
import { truncate } from '../../platform/text.ts';
import { describeFindings, judge, toGatedCall } from '../../policy/gate.ts';
import { getPolicies } from '../../policy/policies.ts';
import { changeRunAndRoot, rootOf, type ActiveRun, type OpenCall } from '../../runs/active-run.ts';
import { refusalBySkills, type RefusingSkill } from '../../skills/in-runs.ts';
import type { Tool } from '../../tools/tool.ts';
import { settleApproval, waitFor } from '../../waits/approvals.ts';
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

const DO_NOT_EVADE = 'Do not look for another way to do the same thing. Go on without it, or tell the person.';

/** The one gate. Every call of every agent passes it just before it runs, also after it was approved. */
export async function admitCall(
  agent: Agent,
  ref: CallRef & Signalled,
  run: ActiveRun,
  call: OpenCall,
  tools: Toolbox,
): Promise<Admission> {
  const { db } = agent;
  const found = call.approvalId ? await findApproval(db, call.approvalId) : undefined;
  const approval = found && (await settleApproval(agent, ref, run, found));
  if (approval?.status === 'pending') return { wait: waitFor(approval) };
  if (approval && approval.status !== 'approved')
    return { refusal: `Not run: ${describeRefusal(approval)}\n${DO_NOT_EVADE}` };

  const checked = tools.check(approvedCall(approval) ?? call);
  if (!checked.tool) return { refusal: checked.problem };
  const admitted = { ...checked, preface: prefaceOf(approval) };
  // One that has started is past judging: refusing it now would hide what it did.
  if (call.startedAt) return admitted;

  const bySkills = await refusalBySkills(db, { ref, run, call }, checked);
  if (bySkills) {
    const { skill, ...refusal } = bySkills;
    await auditDenial(db, run, call, checked, { skill });
    return refusal;
  }

  const { action, findings } = judgeCall(await getPolicies(db, run), checked);
  if (action === 'allow') return admitted;
  if (action === 'deny') {
    await auditDenial(db, run, call, checked, { findings });
    return { refusal: `Not run: the team's policy denies it. ${describeFindings(findings)}\n${DO_NOT_EVADE}` };
  }
  if ((await findUnapproved(db, rootOf(run).runId, findings, approval)).length === 0) return admitted;

  const problem = await changeRunAndRoot(db, ref, run, (_log, _run, root) => requestForReply(root, run, call, tools));
  if (problem) return { refusal: `Not run: ${problem}` };
  const asked = await findOpenCall(db, call.id);
  return asked ? admitCall(agent, ref, run, asked, tools) : { refusal: 'Not run.' };
}

function auditDenial(
  db: Database,
  run: ActiveRun,
  call: OpenCall,
  { tool, input }: Pick<Admitted, 'tool' | 'input'>,
  cause: { findings: Finding[] } | { skill: RefusingSkill },
): Promise<void> {
  const { workspaceId, memberId } = run;
  const gated = toGatedCall(tool.name, input);
  const details = { ...gated, command: gated.command && truncate(gated.command, 2000), ...cause };
  const { runId } = rootOf(run);
  return recordAudit(db, { workspaceId, memberId, runId, action: 'call.denied', target: call.id, details });
}

function judgeCall(policies: Policies, { tool, input }: Pick<Admitted, 'tool' | 'input'>): Omit<Verdict, 'commands'> {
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
async function requestForReply(
  root: Log,
  run: ActiveRun,
  first: OpenCall,
  tools: Toolbox,
): Promise<string | undefined> {
  const { tx } = root;
  const { workspaceId, memberId } = run;
  const { runId } = rootOf(run);
  const policies = await getPolicies(tx, run);
  const reply = await tx
    .selectFrom('messages')
    .select('text')
    .where('id', '=', first.messageId)
    .executeTakeFirstOrThrow();
  const calls = await tx
    .selectFrom('openCalls')
    .selectAll()
    .where('runId', '=', run.id)
    .where('startedAt', 'is', null)
    .orderBy('position')
    .execute();

  for (const call of calls) {
    const isFirst = call.id === first.id;
    if (call.approvalId !== (isFirst ? first.approvalId : null)) continue;
    const earlier = call.approvalId ? await findApproval(tx, call.approvalId) : undefined;
    const checked = tools.check(approvedCall(earlier) ?? call);
    if (!checked.tool) continue;
    const { action, findings } = judgeCall(policies, checked);
    if (action !== 'confirm' || (await findUnapproved(tx, runId, findings, earlier)).length === 0) continue;
    const input = checked.input as Record<string, unknown>;
    try {
      const { id: approvalId } = await requestApproval(root, {
        workspaceId,
        runId,
        memberId,
        waitingRunId: run.id,
        callId: call.id,
        subject: { kind: 'call', tool: checked.tool.name, arguments: input },
        parameters: schemaOf(checked.tool),
        agentReason: reasonFor(input, reply.text),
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
  return truncate(
    typeof reason === 'string'
      ? reason
      : (replyText
          .trim()
          .split(/\n\s*\n/)
          .at(-1) ?? ''),
    500,
  );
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
