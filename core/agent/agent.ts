import type { Embedder } from '../models/embeddings/embedder.ts';
import type { Gateway } from '../models/gateway.ts';
import type { Services } from '../platform/services.ts';
import type { Transcripts } from '../runs/transcript.ts';
import type { SandboxHost } from '../sandboxes/host.ts';
import type { Setups } from './setup/setup.ts';

/** What a worker needs to carry runs forward. */
export interface Agent extends Services {
  embedder: Embedder | undefined;
  models: Gateway;
  setups: Setups;
  sandboxes: SandboxHost;
  transcripts: Transcripts;
}

/** One try at a step. Its signal only detaches it: it also aborts after a stall, when the next try begins. */
export interface Attempt {
  number: number;
  signal: AbortSignal;
}
