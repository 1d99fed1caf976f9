import { ModelError, type ModelMessage, type ModelRequest } from '../model.ts';
import { asSeen } from '../past-calls.ts';
import type { Facts } from './merge.ts';

/** A conversation is summarised at this share of its room, which leaves the rest for the reply. */
const FULL = 0.8;
/** Bedrock, Azure and OpenRouter set what is asked for aside from a quota or a balance, so it is not all there is. */
const MOST_ASKED = { step: 64_000, side: 16_000 };

/** The output limit to send. An admin's figure is sent as it is, if it leaves half the window for the input. */
export function outputToAsk({ contextTokens: window, maxOutputTokens: limit }: Facts): number | undefined {
  if (!limit) return undefined;
  const entered = limit.source === 'admin' || limit.source === 'settings';
  return Math.min(limit.value, entered ? Math.floor(window.value / 2) : Math.min(spare(window.value), MOST_ASKED.step));
}

/** The window as a conversation may use it: within the input limit, and beside the reply that is asked for. */
export function roomIn(facts: Facts): number {
  const { value: window } = facts.contextTokens;
  const asked = outputToAsk(facts) ?? 0;
  const beside = asked > spare(window) ? Math.floor((window - asked) / FULL) : window;
  return Math.min(beside, facts.maxInputTokens?.value ?? window);
}

function spare(window: number): number {
  return Math.floor(window - window * FULL);
}

/** The request as this model can take it. */
export function fitRequest(request: ModelRequest, model: string, facts: Facts): ModelRequest {
  const { tools, images, reasoning, contextTokens: window } = facts;
  if (tools?.value === false && request.tools.length > 0) {
    const says = {
      provider: 'Its provider says',
      catalog: 'The catalog says',
      settings: 'PERDURE_MODEL_ABILITIES says',
    };
    const who = tools.source in says ? says[tools.source as keyof typeof says] : 'An admin has entered';
    const advice = 'Choose another model, or correct that under Settings > Models.';
    throw new ModelError(
      'model_not_available',
      `${who} that ${model} cannot call tools, which the agent needs. ${advice}`,
    );
  }
  const limits = [request.maxOutputTokens, outputToAsk(facts)].filter((tokens) => tokens !== undefined);
  const most = request.tools.length > 0 ? Infinity : MOST_ASKED.side;
  return {
    ...request,
    messages: images?.value === false ? request.messages.map(withoutImages) : request.messages,
    effort: reasoning?.value === false ? undefined : request.effort,
    contextTokens: window.source === 'admin' || window.source === 'settings' ? window.value : undefined,
    maxOutputTokens: limits.length > 0 ? Math.min(...limits, most) : undefined,
  };
}

function withoutImages(message: ModelMessage): ModelMessage {
  return message.role === 'assistant' ? message : { ...message, ...asSeen(message, true) };
}
