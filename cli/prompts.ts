import type { Client, EventOf, RunEvent } from '../client/index.ts';
import { messageOf } from '../core/platform/errors.ts';
import { ask, isInteractive } from './ask.ts';
import { report } from './output.ts';
import { describeApproval } from './render-approval.ts';

export interface Prompter extends Disposable {
  see(event: RunEvent): void;
}

const CHOICES = {
  call: '[y]es, [a]lways in this run, [n]o and why',
  network: '[y]es for one call, [a]lways until the sandbox is recycled, [n]o and why',
  git: '[y]es for one call, [a]lways in this run, [n]o and why',
  limit: '[y]es, [n]o',
};

/** On a terminal, asks what the run waits for, one thing at a time. A prompt ends if it is answered elsewhere. */
export function createPrompter(client: Client): Prompter {
  const open = new Map<string, AbortController>();
  let turn = Promise.resolve();

  function enqueue(id: string, prompt: (signal: AbortSignal) => Promise<void>): void {
    const closed = new AbortController();
    open.set(id, closed);
    turn = turn
      .then(() => (closed.signal.aborted ? undefined : prompt(closed.signal)))
      .catch((error: unknown) => (closed.signal.aborted ? undefined : report(messageOf(error))));
  }

  async function decide(approvalId: string, signal: AbortSignal): Promise<void> {
    const approval = await client.approvals.get(approvalId);
    const { status, canDecide, revision, subject } = approval;
    if (status !== 'pending') return;
    if (!canDecide) return report('Waiting for an approver.');
    if (!isInteractive())
      return report(`Answer with \`perdure approve ${approvalId}\` or \`perdure reject ${approvalId}\`.`);
    // The run's output showed the call as it was first asked, and the answer binds this revision.
    if (revision > 0) report(describeApproval(approval));
    const choices = CHOICES[subject.kind];
    let answer = '';
    while (!/^(y|yes|a|always|n|no)\b/i.test(answer)) answer = await ask(`Approve ${approvalId}? ${choices}: `, signal);
    if (/^n/i.test(answer))
      await client.approvals.reject(approvalId, { reason: answer.replace(/^\w+\W*/, '') || undefined });
    else await client.approvals.approve(approvalId, { revision, reach: /^a/i.test(answer) ? 'lasting' : 'once' });
  }

  async function reply(
    { runId, conversationId, callId, choices }: EventOf<'question.asked'>,
    signal: AbortSignal,
  ): Promise<void> {
    if ((await client.runs.get(runId)).waitingOn === null) return;
    if (!isInteractive()) return report(`Answer with \`perdure run "…" --conversation ${conversationId}\`.`);
    let text = '';
    while (!text) text = await ask('Your answer: ', signal);
    await client.runs.answer(runId, { callId, text: choices[Number(text) - 1] ?? text });
  }

  return {
    see(event) {
      if (event.type === 'approval.requested') enqueue(event.approvalId, (signal) => decide(event.approvalId, signal));
      if (event.type === 'question.asked') enqueue(event.callId, (signal) => reply(event, signal));
      if (event.type === 'approval.resolved') open.get(event.approvalId)?.abort();
      if (event.type === 'tool.completed') open.get(event.callId)?.abort();
    },
    [Symbol.dispose]() {
      for (const prompt of open.values()) prompt.abort();
    },
  };
}
