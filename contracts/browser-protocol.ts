import { z } from 'zod';
import { OUTLINE_LENGTH } from './sandbox-protocol-constants.ts';
import { AgentFailure } from './sandbox-protocol.ts';

// How a worker drives the browser in a sandbox. See sandbox-protocol.ts for why only replies are schemas.

export interface BrowserStep {
  action: 'click' | 'type' | 'press' | 'hover' | 'upload' | 'wait' | 'back';
  /** A ref from the outline, or an element's name. */
  target?: string;
  text?: string;
}

/** Opens the address, takes the steps, and describes the page. Each conversation has a tab of its own. */
export interface BrowserRequest {
  callId: string;
  conversationId: string;
  environment: Record<string, string>;
  url?: string;
  steps?: BrowserStep[];
  /** Answer yes to a page's question. */
  accept?: boolean;
  screenshot?: boolean;
}

export const BrowserResult = z.object({
  url: z.string().max(4000),
  title: z.string().max(1000),
  outline: z.string().max(OUTLINE_LENGTH),
  /** Where it first differs from the last outline of the same document. */
  changedAt: z.int().min(0),
  /** What happened meanwhile, such as dialogs and downloads. These quote the page. */
  events: z.array(z.string().max(1000)).max(30),
  /** Why a step failed. It may quote the page too. */
  problem: z.string().max(1000).optional(),
  /** JPEG. */
  screenshot: z.base64().optional(),
});
export type BrowserResult = z.infer<typeof BrowserResult>;

/** The reply is one of these a line: the installer's output, if any, then the result or the reason there is none. */
export const BrowserEvent = z.union([
  z.object({ output: z.string() }),
  z.object({ result: BrowserResult }),
  z.object({ failure: AgentFailure }),
]);
export type BrowserEvent = z.infer<typeof BrowserEvent>;
