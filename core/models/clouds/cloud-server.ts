import { APIError, type ClientOptions } from '@anthropic-ai/sdk';
import { fetch } from 'undici';
import { ExactNumber, isRounded } from '../../../contracts/exact-json.ts';
import type { Cloud, ProviderAddress, WireFormat } from '../../../contracts/models.ts';
import { messageOf } from '../../platform/errors.ts';
import type { Logger } from '../../platform/log.ts';
import { withoutAmbientSettings } from '../ambient.ts';
import { connectChatServer } from '../chat/chat-server.ts';
import { FOREVER_MS, type Endpoint } from '../chat/endpoint.ts';
import type { StreamTimeouts } from '../chat/watchdog.ts';
import { connectionsTo } from '../http.ts';
import { messagesServerOn, type MessagesClient } from '../messages/messages-server.ts';
import { ModelError, type ModelServer } from '../model.ts';
import { connectResponsesServer } from '../responses/responses-server.ts';
import { formatOn } from './settings.ts';

type SdkOptions = Pick<ClientOptions, 'maxRetries' | 'timeout' | 'logLevel' | 'fetch' | 'fetchOptions'>;

/** What differs between the clouds. */
export interface CloudAccount {
  /** Its key serves only to keep a secret out of errors. */
  endpoint: Endpoint;
  claude(options: SdkOptions): Pick<MessagesClient, 'messages'>;
  /** How OpenAI's SDK reaches the cloud's other models. */
  signer(): NonNullable<Endpoint['signer']>;
  /** Before each call. Rejects with a ModelError. */
  signIn?(signal: AbortSignal): Promise<void>;
  /** The model's name in a request, where it differs from the usual one. */
  wireName?(model: string, format: WireFormat): string;
}

export type OpenAccount = (address: ProviderAddress, cloud: Cloud) => CloudAccount;

/** The exceptions that Bedrock sends inside a stream, by the status that each has outside one. */
const STATUSES: Record<string, number> = { throttlingException: 429, validationException: 400 };

export function cloudServer(account: CloudAccount, cloud: Cloud, timeouts: StreamTimeouts, log: Logger): ModelServer {
  const { endpoint } = account;
  const servers: Partial<Record<WireFormat, ModelServer>> = {};

  function connect(format: WireFormat): ModelServer {
    if (format === 'messages') return messagesServerOn(withOurErrors(account.claude(sdkOptions())), endpoint, timeouts);
    endpoint.signer ??= account.signer();
    return (format === 'chat' ? connectChatServer : connectResponsesServer)(endpoint, timeouts, log);
  }

  /** The SDKs refuse settings that contradict each other, such as the address of another region. */
  function connectOrExplain(format: WireFormat): ModelServer {
    try {
      return withoutAmbientSettings(() => connect(format));
    } catch (error) {
      const problem = `cannot be used with the provider's region and address. ${messageOf(error)}`;
      throw new ModelError('model_not_available', `${endpoint.label} ${problem}`);
    }
  }

  function sdkOptions(): SdkOptions {
    // A signed request is never sent on to where a redirect points.
    const fetchOptions = { dispatcher: connectionsTo(endpoint.url, 0), redirect: 'manual' };
    return {
      maxRetries: 0,
      timeout: FOREVER_MS,
      logLevel: 'off',
      ...({ fetch, fetchOptions } as unknown as SdkOptions),
    };
  }

  return {
    async reply(model, request, options) {
      const format = formatOn(cloud, model);
      const server = (servers[format] ??= connectOrExplain(format));
      await account.signIn?.(options.signal);
      return server.reply(account.wireName?.(model, format) ?? model, request, options);
    },
    // The clouds list models in another service, for which a key that may only call them has no right.
    listModels: async () => [],
  };
}

/** The clouds' SDKs are not bundled, so they throw the errors of another copy of Anthropic's. */
function withOurErrors({ messages }: Pick<MessagesClient, 'messages'>): MessagesClient {
  async function* translated<Event>(events: AsyncIterable<Event>): AsyncIterable<Event> {
    try {
      yield* events;
    } catch (error) {
      rethrow(error);
    }
  }
  return {
    messages: { create: (body, options) => messages.create(withDigitsKept(body), options).then(translated, rethrow) },
  };
}

/** These SDKs parse a request again before they sign it. A past call's 64-bit id is better quoted than rounded. */
function withDigitsKept<Body>(body: Body): Body {
  function quote(this: Record<string, unknown>, key: string, item: unknown): unknown {
    const given = this[key];
    return given instanceof ExactNumber && isRounded(given.text) ? given.text : item;
  }
  return JSON.parse(JSON.stringify(body, quote)) as Body;
}

function rethrow(thrown: unknown): never {
  const { status, error, message, headers, type } = thrown as Partial<APIError>;
  if (status === undefined && !error) throw thrown;
  throw new APIError(status ?? STATUSES[type ?? ''], error, message, headers);
}
