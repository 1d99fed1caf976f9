import type { Embedder } from '../models/embeddings/embedder.ts';
import type { Gateway } from '../models/gateway.ts';
import type { Services } from '../platform/services.ts';
import type { ActiveRun } from '../runs/active-run.ts';
import type { Entry, Transcripts } from '../runs/transcript.ts';
import type { SandboxHost } from '../sandboxes/host.ts';
import type { OpenWeb } from '../web/web.ts';
import type { Connectors } from './connectors.ts';
import { callFor, followRoute, type Route } from './model-step/model-route.ts';
import type { Setup, Setups } from './setup/setup.ts';

/** What a worker needs to carry runs forward. */
export interface Agent extends Services {
  embedder: Embedder | undefined;
  models: Gateway;
  openWeb: OpenWeb;
  setups: Setups;
  connectors: Connectors;
  sandboxes: SandboxHost;
  transcripts: Transcripts;
}

/** One try at a step. Its signal only detaches it: it also aborts after a stall, when the next try begins. */
export interface Attempt {
  number: number;
  signal: AbortSignal;
}

export async function prepareStep(
  agent: Agent,
  run: ActiveRun,
): Promise<{ setup: Setup; entries: Entry[]; route: Route }> {
  const setup = await agent.setups.load(run);
  const [entries, chain] = await Promise.all([
    agent.transcripts.read(run),
    agent.models.route(callFor(run, setup, 'step')),
  ]);
  return { setup, entries, route: followRoute(run, chain) };
}
