import type { Config } from '../../platform/config.ts';
import { ModelError } from '../model.ts';
import { FOREVER_MS, type Endpoint } from './endpoint.ts';

export interface StreamTimeouts {
  firstTokenSeconds: number;
  stallSeconds: number;
}

export function timeoutsIn(config: Config): StreamTimeouts {
  return {
    firstTokenSeconds: config.PERDURE_MODEL_FIRST_TOKEN_SECONDS,
    stallSeconds: config.PERDURE_MODEL_STALL_SECONDS,
  };
}

/** Aborts a request whose model is silent for too long. Keep-alive comments are not the model's, and do not count. */
export interface Watchdog {
  /** Its reason is a ModelError. */
  signal: AbortSignal;
  progressed: () => void;
  allow: (milliseconds: number) => void;
  stop: () => void;
}

export function startWatchdog({ label }: Endpoint, { firstTokenSeconds, stallSeconds }: StreamTimeouts): Watchdog {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  let begun = false;

  function expire(): void {
    const problem = begun
      ? `went silent for ${stallSeconds} s during its reply. If it needs longer, raise PERDURE_MODEL_STALL_SECONDS`
      : `did not begin to reply in ${firstTokenSeconds} s. If it needs longer, raise PERDURE_MODEL_FIRST_TOKEN_SECONDS`;
    controller.abort(new ModelError('model_stream_broken', `${label} ${problem}.`));
  }

  function allow(milliseconds: number): void {
    clearTimeout(timer);
    timer = setTimeout(expire, Math.min(milliseconds, FOREVER_MS));
  }

  allow(firstTokenSeconds * 1000);
  return {
    signal: controller.signal,
    progressed() {
      begun = true;
      allow(stallSeconds * 1000);
    },
    allow,
    stop: () => clearTimeout(timer),
  };
}
