import { createParser } from 'eventsource-parser';
import { attempt } from '../../../contracts/attempt.ts';
import { isRounded } from '../../../contracts/exact-json.ts';
import { parseExact } from '../../platform/exact-json.ts';
import { rootCause } from '../http.ts';
import { ModelError } from '../model.ts';
import { Chunk } from './chunks.ts';
import type { Draft } from './draft.ts';
import type { Endpoint } from './endpoint.ts';
import { explain } from './failures.ts';
import type { Watchdog } from './watchdog.ts';

const MAX_BODY_BYTES = 256 * 1024 * 1024;
const USAGE_WAIT_MS = 5000;
const CLOSE_WAIT_MS = 250;
const FAILED_FINISHES = new Set(['error', 'abort', 'network_error', 'insufficient_system_resource']);

export interface Reading {
  endpoint: Endpoint;
  model: string;
  draft: Draft;
  watchdog: Watchdog;
}

/**
 * Fills the draft from the body of a 200. The SDK's own reader is not used: it ends alike for a whole stream and for
 * one that was cut short, and reads nothing from a server that ignores `stream`.
 */
export async function readReply(response: Response, { endpoint, model, draft, watchdog }: Reading): Promise<void> {
  const broken = (what: string): ModelError =>
    new ModelError('model_stream_broken', `${endpoint.label} ${what}. Try again later, or look at its log.`);
  let done = false;

  function take(data: string, isError = false): void {
    // Some servers send a call's arguments as an object.
    const body = attempt(() => parseExact(data, isRounded));
    if (isError) return takeError(body ?? data);
    const chunk = Chunk.safeParse(body).data;
    if (!chunk) throw broken('sent something that is not part of a chat completion');
    const error = chunk.error || chunk.choices?.[0]?.error || (chunk.object === 'error' && body);
    if (error) return takeError(error);
    draft.add(chunk);
    const reason = draft.finishReason();
    if (reason && FAILED_FINISHES.has(reason)) throw broken(`gave up during its reply (${reason})`);
    if (reason) watchdog.allow(USAGE_WAIT_MS);
    else if (draft.begun()) watchdog.progressed();
  }

  function takeError(body: unknown): void {
    const failure = explain({ body }, endpoint, model);
    if (failure.reason !== 'filtered') throw failure;
    // Qwen's filter ends a reply with an error. What was written by then is paid for like any reply.
    draft.add({ choices: [{ finish_reason: 'content_filter' }] });
    watchdog.allow(CLOSE_WAIT_MS);
  }

  const events = createParser({
    onEvent({ event, data }) {
      if (done || event === 'ping' || !data.trim()) return;
      done = data.trim() === '[DONE]';
      // Reading on to the end of the body keeps the connection for the next step.
      if (done) watchdog.allow(CLOSE_WAIT_MS);
      else take(data, event === 'error');
    },
    onError({ field, value }) {
      if (field === 'error') take(value ?? '', true);
    },
  });

  // The content decides the format, since servers label streams as JSON and the reverse.
  let format: 'events' | 'json' | undefined;
  let unread = '';
  let bytes = 0;
  const decoder = new TextDecoder();
  try {
    for await (const piece of response.body ?? []) {
      bytes += piece.length;
      if (bytes > MAX_BODY_BYTES) throw broken('sent a reply without an end');
      unread += decoder.decode(piece, { stream: true });
      format ??= formatOf(unread, endpoint);
      if (format !== 'events') continue;
      events.feed(unread);
      unread = '';
    }
  } catch (error) {
    if (error instanceof ModelError && error !== watchdog.signal.reason) throw error;
    // Once the model has finished, only the usage can be lost.
    if (done || draft.finishReason()) return;
    throw broken(`broke off its reply (${rootCause(error)})`);
  }

  if (format === 'json') return take(unread);
  // The last event may lack its blank line.
  if (!draft.finishReason()) events.feed('\n\n');
  if (!done && !draft.finishReason()) throw broken('ended its reply early');
}

function formatOf(start: string, endpoint: Endpoint): 'events' | 'json' | undefined {
  const first = start.trimStart().charAt(0);
  if (first === '<') {
    const advice = 'Check OPENAI_BASE_URL, which usually ends in /v1.';
    throw new ModelError('model_request_refused', `${endpoint.label} answered with a web page. ${advice}`);
  }
  if (first === '') return undefined;
  return first === '{' ? 'json' : 'events';
}
