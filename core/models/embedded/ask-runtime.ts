import { createInterface } from 'node:readline';
import { request as post } from 'undici';
import type { Config } from '../../platform/config.ts';
import { endpointAt } from '../chat/endpoint.ts';
import { unreachable } from '../chat/failures.ts';
import { timeoutsIn } from '../chat/watchdog.ts';
import { connectionsTo } from '../http.ts';
import { ModelError, type ModelReply, type ModelRequest, type ReplyOptions } from '../model.ts';
import type { Emit } from '../reply-text.ts';
import { streamReply, type EventReader } from '../streaming.ts';
import type { ReplyEvent, ReplyOrder } from './protocol.ts';
import type { RunningServer } from './server.ts';

const LABEL = 'The embedded model';
/** A shorter wait needs no explaining. */
const TOKENS_WORTH_SHOWING = 200;

const dispatcher = connectionsTo(new URL('http://127.0.0.1'), 0);

export function askRuntime(
  config: Config,
  server: RunningServer & { name: string },
  order: ReplyOrder,
  options: ReplyOptions,
): Promise<ModelReply> {
  const endpoint = { ...endpointAt(server.url, server.key), label: LABEL };
  return streamReply(
    {
      endpoint,
      timeouts: timeoutsIn(config),
      model: server.name,
      request: order.request,
      open: (signal) => send(server, order, signal).catch((error) => Promise.reject(unreachable(error, endpoint))),
      read: (emit) => readEvents(emit, options),
      errorIn: () => undefined,
    },
    options,
  );
}

export async function warmRuntime(server: RunningServer, request: ModelRequest, signal: AbortSignal): Promise<void> {
  await Array.fromAsync(await send(server, { request, urgency: 'warming' }, signal));
}

async function send(
  { url, key }: RunningServer,
  order: ReplyOrder,
  signal: AbortSignal,
): Promise<AsyncIterable<ReplyEvent>> {
  const headers = { authorization: `Bearer ${key}` };
  const { body } = await post(url, { method: 'POST', headers, body: JSON.stringify(order), dispatcher, signal });
  return (async function* () {
    for await (const line of createInterface({ input: body })) yield JSON.parse(line) as ReplyEvent;
  })();
}

function readEvents(emit: Emit, { onProgress }: ReplyOptions): EventReader<ReplyEvent> {
  let last: Extract<ReplyEvent, { type: 'end' }> | undefined;
  let shown = -1;
  return {
    take(event) {
      switch (event.type) {
        case 'waiting':
          onProgress?.('Waiting for the model, which writes one reply at a time');
          return undefined;
        case 'reading': {
          const percent = 25 * Math.floor((4 * event.done) / event.total);
          if (event.total >= TOKENS_WORTH_SHOWING && percent > shown) onProgress?.(`Reading the prompt: ${percent}%`);
          shown = percent;
          return 'progress';
        }
        case 'text':
        case 'reasoning':
          emit(event.type, event.text);
          return 'progress';
        case 'end':
          last = event;
          return 'end';
        case 'overflow': {
          const problem = `has room for ${event.contextTokens} tokens with its reply, and was sent ${event.tokens}`;
          const advice = 'Start a new conversation, or raise PERDURE_CONTEXT_TOKENS.';
          throw new ModelError('model_context_overflow', `${LABEL} ${problem}. ${advice}`);
        }
        case 'error':
          throw new ModelError('model_empty_reply', `${LABEL} failed (${event.message}). See logs/model.log.`);
      }
    },
    usage: () => last?.usage,
    finish: () => ({ calls: last?.calls ?? [], truncated: last?.truncated ?? false, refusal: undefined }),
  };
}
