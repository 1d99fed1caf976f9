import pLimit from 'p-limit';
import { connectChatServer } from './chat/chat-server.ts';
import { createClient } from './chat/endpoint.ts';
import { findKind, isOllama } from './chat/server-kind.ts';
import { ModelError, type ModelServer } from './model.ts';
import { showModel } from './ollama/details.ts';
import { ollamaReplies } from './ollama/ollama-server.ts';
import { presetAt } from './presets.ts';
import { isRefusal } from './refusals.ts';
import { connectResponsesServer } from './responses/responses-server.ts';
import type { ConnectServer } from './streaming.ts';

type Reply = ModelServer['reply'];

/** A server that replies, but keeps failing to say what it is, is no longer asked. */
const MOST_UNSURE = 3;
const SHOWN_AT_ONCE = 8;
const LIST_TIMEOUT_MS = 30_000;

/** An address that was given as Chat Completions. Where that API would lose something, the server's better one is used. */
export const connectCompatibleServer: ConnectServer = (endpoint, timeouts, log) => {
  const chat = connectChatServer(endpoint, timeouts, log);
  const url = new URL(endpoint.url);
  url.pathname = url.pathname.replace(/\/v1\/?$/, '');
  const root = createClient({ ...endpoint, url });
  const hosted = url.protocol === 'https:' && presetAt(endpoint.url.href) !== undefined;
  const chosen = new Map<string, Reply>();
  let unsure = 0;

  const chatOrResponses: Reply = async (model, request, options) => {
    try {
      return await chat.reply(model, request, options);
    } catch (refusal) {
      // OpenAI's newer models take tools on Chat Completions only with their reasoning off, also behind a gateway.
      if (!isRefusal(refusal, 'wants-responses')) throw refusal;
      const responses = connectResponsesServer(endpoint, timeouts, log).reply;
      try {
        const reply = await responses(model, request, options);
        chosen.set(model, responses);
        return reply;
      } catch (error) {
        if (!isRefusal(error, 'no-such-api')) throw error;
        if (!request.effort) throw refusal;
        const reply = await withoutEffort(model, request, options);
        chosen.set(model, withoutEffort);
        return reply;
      }
    }
  };

  const withoutEffort: Reply = async (model, { effort, ...request }, options) => ({
    ...(await chat.reply(model, request, options)),
    ...(effort && { effortIgnored: true }),
  });

  const firstReply: Reply = async (model, request, options) => {
    const kind = hosted ? ({ name: 'other' } as const) : await findKind(root, model, options.signal);
    options.signal.throwIfAborted();
    if (kind.name === 'ollama') {
      const native = ollamaReplies(root, endpoint, timeouts, kind.model);
      chosen.set(model, native);
      return native(model, request, options);
    }
    // It is asked before every reply, since it may be started again with any model under any name.
    if (kind.name === 'llama.cpp') {
      if (kind.callsTools || request.tools.length === 0) {
        return (kind.takesEffort ? chat.reply : withoutEffort)(model, request, options);
      }
      const problem = `cannot call tools with ${model}: its chat template has no tool calls.`;
      const advice = 'Start llama-server with --jinja and a --chat-template-file that has, or use another model.';
      throw new ModelError('model_request_refused', `${endpoint.label} ${problem} ${advice}`);
    }
    const reply = await chatOrResponses(model, request, options);
    if (!chosen.has(model) && (kind.name === 'other' || ++unsure >= MOST_UNSURE)) chosen.set(model, chatOrResponses);
    return reply;
  };

  return {
    reply: (model, request, options) => (chosen.get(model) ?? firstReply)(model, request, options),

    async listModels(stop) {
      const listed = await chat.listModels(stop);
      const signal = AbortSignal.any([stop, AbortSignal.timeout(LIST_TIMEOUT_MS)]);
      if (hosted || listed.length === 0 || !(await isOllama(root, signal).catch(() => false))) return listed;
      return pLimit(SHOWN_AT_ONCE).map(
        listed,
        async (model) => (await showModel(root, model.name, signal).catch(() => undefined)) ?? model,
      );
    },
  };
};
