import { APIError } from 'openai';
import { adapting, hasImages, type Sign } from '../adapting.ts';
import { connectChatServer } from '../chat/chat-server.ts';
import { createClient } from '../chat/endpoint.ts';
import { serverErrorIn, type ServerError } from '../chat/failures.ts';
import { streamReply, type ConnectServer } from '../streaming.ts';
import { readResponse } from './reader.ts';
import { toBody, type Quirk } from './request.ts';

const SIGNS: Sign<Quirk>[] = [
  {
    quirk: 'no-past-reasoning',
    sign: /invalid_encrypted_content|could not be (verified|decrypted)|\brs_\w+/i,
    lasting: false,
  },
  { quirk: 'no-summary', sign: /reasoning.summar/i, lasting: true },
  { quirk: 'no-effort', sign: /reasoning.effort/i, lasting: true },
  { quirk: 'no-reasoning', sign: /reasoning|encrypted content is not supported/i, lasting: true },
  { quirk: 'no-images', sign: /image/i, lasting: false, when: hasImages },
];

/** OpenAI's Responses API. */
export const connectResponsesServer: ConnectServer = (endpoint, timeouts, log) => {
  const client = createClient(endpoint);
  return {
    listModels: connectChatServer(endpoint, timeouts, log).listModels,
    reply: adapting(
      { log, signs: SIGNS, withoutEffort: ['no-effort', 'no-reasoning'] },
      (model, request, options, quirks) =>
        streamReply(
          {
            endpoint,
            timeouts,
            model,
            request,
            errorIn,
            open: (signal) => client.responses.create(toBody(model, request, quirks), { signal }),
            read: (emit) => readResponse(endpoint, model, emit),
          },
          options,
        ),
    ),
  };
};

function errorIn(thrown: unknown): ServerError | undefined {
  return serverErrorIn(thrown) ?? (thrown instanceof APIError && thrown.error ? { body: thrown.error } : undefined);
}
