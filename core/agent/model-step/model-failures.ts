import { wantCompaction } from '../../conversations/conversations.ts';
import type { ModelError, ModelRequest } from '../../models/model.ts';
import { isRefusal } from '../../models/refusals.ts';
import { CORRECTION } from '../../models/text-calls/find.ts';
import { jsonb, type Database } from '../../platform/database.ts';
import { newId } from '../../platform/ids.ts';
import { changeRun, updateRun } from '../../runs/active-run.ts';
import { guessTokens } from '../context.ts';
import type { Step } from './step.ts';

export type Failure = Step & { request: ModelRequest; error: ModelError };

/** Asks Temporal for another attempt after a pause of our choosing. */
export class RetryLater extends Error {
  override readonly name = 'RetryLater';
  readonly code: string;
  readonly delayMs: number;

  constructor(code: string, delayMs: number) {
    super(code);
    this.code = code;
    this.delayMs = delayMs;
  }
}

/** About four minutes in all: long enough for a provider's restart or a rate limit's window. */
const MAX_TRIES = 10;
/** Where the server is well, and the model is at fault. */
const MAX_MODEL_TRIES = 3;
const MAX_OVERFLOWS = 3;
/** With the prompt and the tools, messages of this size fill the smallest windows in use. */
const LARGE_TOKENS = 3000;
const FIRST_DELAY_MS = 500;
const MAX_DELAY_MS = 60_000;
const MAX_RETRY_AFTER_MS = 15 * 60_000;

/** Asks for a summary if that may cure the failure. False if it cannot, or has been tried often enough. */
export async function compactAfter(db: Database, { ref, error, request }: Failure): Promise<boolean> {
  // Not every server says that it was the length, and no list of wordings is complete.
  const suspect =
    isRefusal(error, 'unexplained') &&
    request.messages.reduce((sum, message) => sum + guessTokens(message), 0) >= LARGE_TOKENS;
  if (error.code !== 'model_context_overflow' && !suspect) return false;
  return changeRun(db, ref, async ({ tx }, { id, conversationId, step, overflows }) => {
    if (step >= ref.step) return true;
    if (overflows >= (suspect ? 1 : MAX_OVERFLOWS)) return false;
    await updateRun(tx, id, { overflows: overflows + 1 });
    await wantCompaction(tx, conversationId, true);
    return true;
  });
}

/** Counts a failed model call, shows it to whoever watches, and returns what to throw. */
export async function retryOrFail(db: Database, failure: Failure): Promise<RetryLater | ModelError> {
  const { ref, error, route } = failure;
  const { model, next } = route;
  if (error.outage && !error.retryable) await model.reportOutage(error);
  if (error.outage && next) return fallBack(db, failure, next.ref);
  // A fallback that refuses must not end a run whose own model may be back in a moment.
  if (!error.retryable && !(error.outage && route.passedOver.some(({ retryable }) => retryable))) return error;
  const outcome = await changeRun(db, ref, async (log, run) => {
    // A late attempt failed after its retry had stored the reply.
    if (run.step >= ref.step) return new RetryLater(error.code, 1);
    const failures = run.modelFailures + 1;
    if (failures >= (error.outage ? MAX_TRIES : MAX_MODEL_TRIES)) return error;
    // Jittered, so that the runs which one outage hit do not all return together.
    const backOff = Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), MAX_DELAY_MS) * (0.9 + Math.random() * 0.2);
    const delayMs = Math.round(Math.max(backOff, Math.min(error.retryAfterMs ?? 0, MAX_RETRY_AFTER_MS)));
    await updateRun(log.tx, run.id, {
      modelFailures: failures,
      waitingOn: 'model',
      ...(error.outage && { passedOver: jsonb([]) }),
    });
    log.addEvent(run.id, { type: 'run.retrying', error: error.message, code: error.code, delayMs });
    if (error.code === 'model_call_as_text') {
      log.addMessage(run.id, { id: newId('msg'), role: 'note', subject: 'call-as-text', text: CORRECTION });
    }
    return new RetryLater(error.code, delayMs);
  });
  if (outcome === error && error.outage) await model.reportOutage(error);
  return outcome;
}

/** A new attempt, so that the text so far is withdrawn and the request is fitted to the next model's context. */
function fallBack(db: Database, { ref, error, route }: Failure, fallback: string): Promise<RetryLater> {
  const { code, retryable, message } = error;
  return changeRun(db, ref, async (log, run) => {
    if (run.step < ref.step) {
      const passedOver = [...route.passedOver, { model: route.model.ref, retryable, at: Date.now() }];
      await updateRun(log.tx, run.id, { passedOver: jsonb(passedOver) });
      log.addEvent(run.id, { type: 'run.retrying', error: message, code, delayMs: 0, fallback });
    }
    return new RetryLater(code, 1);
  });
}
