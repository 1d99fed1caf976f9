import type { Usage } from '../../contracts/messages.ts';
import type { Logger } from '../platform/log.ts';
import { acceptReply, charged, type Asked, type Received } from './accept-reply.ts';
import type { Endpoint } from './chat/endpoint.ts';
import { explain, unreachable, type ServerError } from './chat/failures.ts';
import { startWatchdog, type StreamTimeouts } from './chat/watchdog.ts';
import { rootCause } from './http.ts';
import { ModelError, type ModelReply, type ModelServer, type ReplyOptions } from './model.ts';
import { startReplyText, type Emit } from './reply-text.ts';
import { throwIfStopped } from './stopped.ts';

// What all APIs but Chat Completions share: a stream of typed events, of which the last says that it is whole.

export type ConnectServer = (endpoint: Endpoint, timeouts: StreamTimeouts, log: Logger) => ModelServer;

export interface EventReader<Event> {
  /** `progress`: the model wrote something. Throws a ModelError for an event that reports one. */
  take(event: Event): 'progress' | 'end' | undefined;
  /** What has been reported so far. */
  usage(): Usage | undefined;
  finish(): Pick<Received, 'calls' | 'truncated' | 'providerState' | 'refusal'>;
}

export interface Exchange<Event> extends Asked {
  timeouts: StreamTimeouts;
  open(signal: AbortSignal): PromiseLike<AsyncIterable<Event>>;
  read(emit: Emit): EventReader<Event>;
  /** The server's error, if that is what the SDK threw. */
  errorIn(thrown: unknown): ServerError | undefined;
}

const CLOSE_WAIT_MS = 250;

export async function streamReply<Event>(exchange: Exchange<Event>, options: ReplyOptions): Promise<ModelReply> {
  const { endpoint, model } = exchange;
  const written = startReplyText(options.onDelta);
  const reader = exchange.read(written.emit);
  const watchdog = startWatchdog(endpoint, exchange.timeouts);
  const broken = (what: string): ModelError =>
    new ModelError('model_stream_broken', `${endpoint.label} ${what}. Try again later, or look at its log.`);

  let [opened, whole] = [false, false];
  let thrown: unknown;
  try {
    const events = await exchange.open(AbortSignal.any([options.signal, watchdog.signal]));
    opened = true;
    for await (const event of events) {
      const outcome = whole ? undefined : reader.take(event);
      if (outcome === 'progress') watchdog.progressed();
      if (outcome !== 'end') continue;
      whole = true;
      // Reading on to the end of the body keeps the connection for the next step.
      watchdog.allow(CLOSE_WAIT_MS);
    }
  } catch (error) {
    const reported = exchange.errorIn(error);
    if (error instanceof ModelError) thrown = error;
    else if (reported) thrown = explain(reported, endpoint, model);
    else thrown = opened ? broken(`broke off its reply (${rootCause(error)})`) : unreachable(error, endpoint);
  } finally {
    watchdog.stop();
  }
  throwIfStopped(options, exchange.request, () => ({ ...reader.finish(), ...written.finish(), usage: reader.usage() }));
  // The SDKs end an aborted stream as they do a finished one.
  if (!whole) throw charged(watchdog.signal.reason ?? thrown ?? broken('ended its reply early'), reader.usage());

  const rest = reader.finish();
  return acceptReply({ ...rest, ...written.finish(), usage: reader.usage() }, exchange);
}
