import type { Usage } from '../../contracts/messages.ts';
import type { Effort } from '../../contracts/models.ts';
import type { Rates } from '../../contracts/usage.ts';

export const USUAL_CONTEXT_TOKENS = 128_000;

/** Fields that a provider wants back unchanged, such as Gemini's thought signatures. Stored, never shown. */
export type ProviderState = Record<string, unknown>;

export interface ModelImage {
  mediaType: string;
  base64: string;
}

export interface ProposedCall {
  /** The provider's id, which may be missing or repeat between rounds. */
  providerId: string | null;
  name: string;
  /** As the model wrote them: possibly empty, cut off or not JSON. */
  arguments: string;
  providerState?: ProviderState;
}

export interface PastCall extends ProposedCall {
  /** Ours, and unique. */
  id: string;
}

export type ModelMessage =
  | { role: 'user'; text: string; images?: ModelImage[] }
  | { role: 'assistant'; text: string; reasoning: string; calls: PastCall[]; providerState?: ProviderState }
  | { role: 'tool'; callId: string; text: string; images?: ModelImage[] };

export interface ModelTool {
  name: string;
  description: string;
  /** JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface ModelRequest {
  system: string;
  messages: readonly ModelMessage[];
  tools: readonly ModelTool[];
  effort?: Effort;
  /** For an API that demands a limit. */
  maxOutputTokens?: number;
  /** A window that someone has chosen, for a server that has to be asked for one. */
  contextTokens?: number;
}

export interface ModelReply {
  text: string;
  reasoning: string;
  calls: ProposedCall[];
  /** The reply reached the output limit. */
  truncated: boolean;
  /** The request had an effort, which the model does not take. */
  effortIgnored?: boolean;
  usage: Usage;
  providerState?: ProviderState;
}

export interface ReplyOptions {
  signal: AbortSignal;
  onDelta?: (channel: 'text' | 'reasoning', text: string) => void;
  /** Slow preparation, such as a download, in words for the person who waits. */
  onProgress?: (text: string) => void;
  /** Nobody waits for it, so it may give way to a step. */
  background?: boolean;
  /** What a call that the signal cut off had used by then. */
  onStopped?: (usage: Usage) => void;
}

export interface Model {
  name: string;
  contextTokens: number;
  /** In its window or in its number of parameters. */
  small: boolean;
  /** One attempt. Rejects with a ModelError, or with the signal's reason. */
  reply(request: ModelRequest, options: ReplyOptions): Promise<ModelReply>;
  /** Asks the server for the name, if that is not known yet. Rejects as `reply` does. */
  identify?(signal: AbortSignal): Promise<unknown>;
  /** Reads the start of a coming request into the model's cache. Only a model that costs nothing has it. */
  warm?(request: ModelRequest): Promise<void>;
}

/** What one source says of a model. */
export interface StatedFacts {
  contextTokens?: number;
  maxInputTokens?: number;
  maxOutputTokens?: number;
  tools?: boolean;
  images?: boolean;
  reasoning?: boolean;
  parameters?: number;
  price?: Rates;
}

export interface ListedModel extends StatedFacts {
  name: string;
  contextTokens: number | undefined;
}

/** A provider, whichever API it speaks. */
export interface ModelServer {
  reply: (model: string, request: ModelRequest, options: ReplyOptions) => Promise<ModelReply>;
  /** Empty if the server has no such list. */
  listModels: (signal: AbortSignal) => Promise<ListedModel[]>;
}

/** In an outage the provider is at fault and not the request, so another provider, or this one later, may answer it. */
const FAILURES = {
  model_unreachable: { retryable: true, outage: true },
  model_rate_limited: { retryable: true, outage: true },
  model_server_error: { retryable: true, outage: true },
  model_stream_broken: { retryable: true, outage: true },
  model_empty_reply: { retryable: true, outage: false },
  model_call_as_text: { retryable: true, outage: false },
  model_key_refused: { retryable: false, outage: true },
  model_no_balance: { retryable: false, outage: true },
  model_unknown: { retryable: false, outage: true },
  model_context_overflow: { retryable: false, outage: false },
  model_request_refused: { retryable: false, outage: false },
  model_unpriced: { retryable: false, outage: true },
  model_not_available: { retryable: false, outage: true },
};
export type ModelErrorCode = keyof typeof FAILURES;

export const OUTAGE_CODES = (Object.keys(FAILURES) as ModelErrorCode[]).filter((code) => FAILURES[code].outage);

/** Its message names the cause and the way out. */
export class ModelError extends Error {
  override readonly name = 'ModelError';
  readonly code: ModelErrorCode;
  readonly retryable: boolean;
  readonly outage: boolean;
  readonly retryAfterMs: number | undefined;
  /** What the provider reported of the attempt before it failed. */
  usage: Usage | undefined;

  constructor(code: ModelErrorCode, message: string, retryAfterMs?: number) {
    super(message);
    this.code = code;
    this.retryable = FAILURES[code].retryable;
    this.outage = FAILURES[code].outage;
    this.retryAfterMs = retryAfterMs;
  }
}
