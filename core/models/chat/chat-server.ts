import type { Usage } from '../../../contracts/messages.ts';
import type { Logger } from '../../platform/log.ts';
import { acceptReply, charged } from '../accept-reply.ts';
import { adapting, type Adaptable } from '../adapting.ts';
import { readModelList } from '../facts/listed.ts';
import type { ModelRequest, ModelServer } from '../model.ts';
import { throwIfStopped } from '../stopped.ts';
import { startDraft, type Draft } from './draft.ts';
import { createClient, type Endpoint } from './endpoint.ts';
import { notOpened, serverErrorIn, throwUnlessUnlisted } from './failures.ts';
import { SIGNS, type Quirk } from './quirks.ts';
import { readReply } from './read-reply.ts';
import { isClaude, toBody } from './request.ts';
import { usageOf } from './usage.ts';
import { startWatchdog, type StreamTimeouts } from './watchdog.ts';

const LIST_TIMEOUT_MS = 30_000;

/** A Chat Completions server. It keeps its connections, and what it has learnt of the quirks of its model. */
export function connectChatServer(endpoint: Endpoint, timeouts: StreamTimeouts, log: Logger): ModelServer {
  const client = createClient(endpoint);
  const server: Adaptable<Quirk> = {
    log,
    signs: SIGNS,
    withoutEffort: ['no-effort'],
    pastThinking: (model, quirks) => (quirks.has('no-past-thinking') ? 'none' : isClaude(model) ? 'valid' : 'all'),
  };

  return {
    reply: adapting(server, async (model, request, options, quirks) => {
      const { signal, onDelta } = options;
      const draft = startDraft(model, onDelta);
      const soFar = () => ({ ...draft.finish(), usage: reportedUsage(draft, request) });
      const watchdog = startWatchdog(endpoint, timeouts);
      const ended = AbortSignal.any([signal, watchdog.signal]);
      try {
        const sent = client.chat.completions.create(toBody(model, request, quirks), { signal: ended });
        const response = await sent.asResponse().catch((error: unknown) => {
          throw notOpened(error, serverErrorIn(error), endpoint, model);
        });
        await readReply(response, { endpoint, model, draft, watchdog });
      } catch (error) {
        throwIfStopped(options, request, soFar);
        throw charged(watchdog.signal.reason ?? error, reportedUsage(draft, request));
      } finally {
        watchdog.stop();
      }
      throwIfStopped(options, request, soFar);
      const reply = draft.finish();
      const usage = usageOf(draft.usage(), request, reply);
      return acceptReply({ ...reply, usage }, { endpoint, model, request });
    }),

    async listModels(signal) {
      try {
        const limited = AbortSignal.any([signal, AbortSignal.timeout(LIST_TIMEOUT_MS)]);
        return readModelList(await client.get('/models', { signal: limited }));
      } catch (error) {
        signal.throwIfAborted();
        throwUnlessUnlisted(error, serverErrorIn(error), endpoint);
        return [];
      }
    },
  };
}

function reportedUsage(draft: Draft, request: ModelRequest): Usage | undefined {
  const reported = draft.usage();
  return reported && usageOf(reported, request, { text: '', reasoning: '', calls: [] });
}
