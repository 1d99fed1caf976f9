import Anthropic, { APIError, type ClientOptions } from '@anthropic-ai/sdk';
import type { MessageCreateParamsStreaming, RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages';
import { fetch } from 'undici';
import { adapting, hasImages, type Adaptable } from '../adapting.ts';
import { withoutAmbientSettings } from '../ambient.ts';
import type { PastThinking } from '../bound-thinking.ts';
import { FOREVER_MS, type Endpoint } from '../chat/endpoint.ts';
import { throwUnlessUnlisted, type ServerError } from '../chat/failures.ts';
import type { StreamTimeouts } from '../chat/watchdog.ts';
import { readModelList } from '../facts/listed.ts';
import { connectionsTo, shownUrl } from '../http.ts';
import type { ModelServer } from '../model.ts';
import { streamReply, type ConnectServer } from '../streaming.ts';
import { readMessage } from './reader.ts';
import { toBody, USUAL_OUTPUT_TOKENS, type Quirk } from './request.ts';

const MOST_LISTED = 1000;

/** Anthropic's Messages API. */
export const connectMessagesServer: ConnectServer = (endpoint, timeouts) => {
  const client = endpoint.isolated ? withoutAmbientSettings(() => createClient(endpoint)) : createClient(endpoint);
  return messagesServerOn(client, endpoint, timeouts);
};

/** What the SDKs for Anthropic's API and for the clouds that resell it have in common. */
export interface MessagesClient {
  messages: {
    create(
      body: MessageCreateParamsStreaming,
      options: { signal: AbortSignal },
    ): PromiseLike<AsyncIterable<RawMessageStreamEvent>>;
  };
  /** The clouds have no such list. */
  models?: Pick<Anthropic['models'], 'list'>;
}

/** The endpoint serves only to name the server in errors, and to keep its key out of them. */
export function messagesServerOn(client: MessagesClient, endpoint: Endpoint, timeouts: StreamTimeouts): ModelServer {
  const server: Adaptable<Quirk> = {
    pastThinking,
    usualLimit: USUAL_OUTPUT_TOKENS,
    withoutEffort: ['no-thinking'],
    signs: [
      { quirk: 'no-past-thinking', sign: /signature|thinking.{0,80}cannot be modified/i, lasting: false },
      { quirk: 'all-thinking', sign: /must be passed back|reasoning_content is missing/i, lasting: true },
      { quirk: 'thinking-budget', sign: /adaptive|effort|output_config/i, lasting: true },
      // Also where another model made the last call, which then begins with no thinking block.
      { quirk: 'no-thinking', sign: /thinking/i, lasting: false },
      { quirk: 'no-images', sign: /image/i, lasting: false, when: hasImages },
    ],
  };
  return {
    reply: adapting(server, (model, request, options, quirks) =>
      streamReply(
        {
          endpoint,
          timeouts,
          model,
          request,
          errorIn,
          open: (signal) => client.messages.create(toBody(model, request, quirks), { signal }),
          read: (emit) => readMessage(model, emit),
        },
        options,
      ),
    ),

    async listModels(signal) {
      const { models } = client;
      if (!models) return [];
      try {
        return readModelList(await models.list({ limit: MOST_LISTED }, { signal }));
      } catch (error) {
        throwUnlessUnlisted(error, errorIn(error), endpoint);
        return [];
      }
    },
  };
}

function pastThinking(_model: string, quirks: ReadonlySet<Quirk>): PastThinking {
  if (quirks.has('no-past-thinking')) return 'none';
  // Older models, and other makers' on this API, bind no block to its prefix, and want each back.
  return quirks.has('thinking-budget') || quirks.has('all-thinking') ? 'all' : 'valid';
}

function createClient({ url, key }: Endpoint): Anthropic {
  return new Anthropic({
    // The SDK adds the version itself.
    baseURL: shownUrl(url).replace(/\/v1(\/messages)?$/, ''),
    defaultQuery: Object.fromEntries(url.searchParams),
    // Without these, the SDK would look for credentials in the environment.
    apiKey: key ?? 'none',
    authToken: null,
    maxRetries: 0,
    timeout: FOREVER_MS,
    logLevel: 'off',
    // On a redirect to another host, fetch drops `authorization` but keeps this API's `x-api-key`.
    ...({ fetch, fetchOptions: { dispatcher: connectionsTo(url, 0), redirect: 'manual' } } as unknown as ClientOptions),
  });
}

function errorIn(thrown: unknown): ServerError | undefined {
  if (!(thrown instanceof APIError) || (thrown.status === undefined && !thrown.error)) return undefined;
  const { status, error, message, headers } = thrown as APIError;
  return { status, body: error ?? message, headers };
}
