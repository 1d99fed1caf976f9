import { channel } from 'node:diagnostics_channel';

/** Where some work belongs. A helper has a run of its own, below the one that people watch. */
export interface WorkContext {
  workspaceId: string;
  conversationId?: string;
  rootRunId?: string;
  runId?: string;
}

export type Work =
  | { operation: 'chat'; provider: string; model: string; purpose: string; tokens?: Tokens }
  | { operation: 'execute_tool'; tool: string; callId: string }
  | { operation: 'invoke_agent'; role: string; parentRunId: string | null; status: string; steps: number };

export interface Tokens {
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
}

/** Work that has just ended. It holds names, ids and counts, and never what people or models wrote. */
export type Observation = Work & WorkContext & { startedAt: Date; errorCode?: string };

const observations = channel('perdure.observations');

/** Logs, metrics and traces are all made from these, so the work itself knows of none of them. */
export function observe(observation: Observation): void {
  observations.publish(observation);
}

export function onObservation(listener: (observation: Observation) => void): void {
  observations.subscribe((message) => listener(message as Observation));
}
