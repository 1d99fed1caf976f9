import { sql } from 'kysely';
import { z } from 'zod';
import type { Approval } from '../../contracts/approvals.ts';
import type { EventOf, LoggedEvent } from '../../contracts/events.ts';
import type { Interrupt } from '../../contracts/langgraph.ts';
import { answerQuestion } from '../actions/answer-question.ts';
import { decideApproval } from '../actions/decide-approval.ts';
import { SECONDS_LEFT, toApproval } from '../approvals/approvals.ts';
import type { Decision } from '../approvals/votes.ts';
import type { Database } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import type { Actor } from '../tenancy/actor.ts';

export const INTERRUPTING = ['approval.requested', 'question.asked'] as const;

export interface OpenInterrupt extends Interrupt {
  runId: string;
}

type Question = Pick<EventOf<'question.asked'>, 'callId' | 'question' | 'choices'>;

const Verb = z.enum(['approve', 'accept', 'edit', 'reject']);
const ApprovalAnswer = z.union([
  z.boolean().transform((yes) => ({ type: yes ? 'approve' : 'reject', args: undefined, message: undefined })),
  Verb.transform((type) => ({ type, args: undefined, message: undefined })),
  z.strictObject({
    type: Verb,
    args: z.record(z.string(), z.unknown()).nullish(),
    message: z.string().max(2000).optional(),
  }),
]);

export function interruptIn(event: LoggedEvent): Interrupt | undefined {
  if (event.type === 'approval.requested') return fromApproval(event.approval);
  return event.type === 'question.asked' ? fromQuestion(event) : undefined;
}

function fromApproval({ id, title, subject, agentReason, revision }: Approval): Interrupt {
  return { id, value: { type: 'approval', title, ...subject, reason: agentReason, revision } };
}

function fromQuestion({ callId, question, choices }: Question): Interrupt {
  return { id: callId, value: { type: 'question', question, choices } };
}

export async function findInterrupts(db: Database, conversationId: string): Promise<OpenInterrupt[]> {
  const pending = db.selectFrom('approvals').selectAll().select(SECONDS_LEFT).orderBy('id');
  const [approvals, questions] = await Promise.all([
    pending.where((eb) => eb.and({ conversationId, status: 'pending' })).execute(),
    sql<{ runId: string; data: Question }>`
      select runs.id as run_id, data from runs
        join open_calls on open_calls.run_id = runs.id and open_calls.waiting_on = 'answer' and answer is null
        join events on events.conversation_id = runs.conversation_id
          and type = 'question.asked' and data ->> 'callId' = open_calls.id
      where runs.conversation_id = ${conversationId} and status = 'running' group by runs.id, data order by min(seq)
    `.execute(db),
  ]);
  return [
    ...approvals.map((row) => ({ ...fromApproval(toApproval(row)), runId: row.runId })),
    ...questions.rows.map(({ runId, data }) => ({ ...fromQuestion(data), runId })),
  ];
}

/** `resume` answers the only interrupt, or is an object that answers some by their ids. Returns whether any is left. */
export async function resumeInterrupts(
  deps: Services,
  actor: Actor,
  open: OpenInterrupt[],
  resume: unknown,
): Promise<boolean> {
  const given = new Map(Object.entries(typeof resume === 'object' ? (resume ?? {}) : {}));
  const byId = [...given.keys()].some((key) => /^(apr|call)_/.test(key));
  const unknown = byId && [...given.keys()].find((key) => !open.some(({ id }) => id === key));
  if (unknown) throw new Refusal('conflict', `The thread has no open interrupt ${unknown}.`);
  if (!byId && open.length > 1) {
    throw new Refusal(
      'invalid',
      `There are ${open.length} interrupts. Resume with an object that has their ids as keys.`,
    );
  }
  // All are read before any is acted on, so that a bad answer changes nothing.
  const steps = open
    .filter(({ id }) => !byId || given.has(id))
    .map((interrupt) => prepare(deps, actor, interrupt, byId ? given.get(interrupt.id) : resume));
  let settled = 0;
  for (const step of steps) if (await step()) settled++;
  return settled < open.length;
}

function prepare(
  deps: Services,
  actor: Actor,
  { id, runId, value }: OpenInterrupt,
  answer: unknown,
): () => Promise<boolean> {
  if (value.type === 'question') {
    const text = typeof answer === 'string' ? answer : JSON.stringify(answer ?? '');
    if (!text.trim() || answer === null) throw new Refusal('invalid', 'command.resume: The answer is empty.');
    return () => answerQuestion(deps, actor, runId, { callId: id, text }).then(() => true);
  }
  const parsed = ApprovalAnswer.safeParse(answer).data;
  if (!parsed || (parsed.type === 'edit' && !parsed.args)) {
    const forms = '"approve", "reject", {"type": "reject", "message": …} or {"type": "edit", "args": {…}}';
    throw new Refusal('invalid', `command.resume: Answer an approval with ${forms}.`);
  }
  const decision: Decision =
    parsed.type === 'reject'
      ? { decision: 'reject', reason: parsed.message }
      : { decision: 'approve', reason: parsed.message, arguments: parsed.args ?? undefined };
  return async () => (await decideApproval(deps, actor, id, decision)).status !== 'pending';
}
