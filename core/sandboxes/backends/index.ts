import type { Config } from '../../platform/config.ts';
import { Refusal } from '../../platform/errors.ts';
import { lastBackend } from '../host-ids.ts';
import type { SandboxBackend } from './backend.ts';
import { createBubblewrapBackend } from './bubblewrap.ts';

export async function chooseBackend(config: Config): Promise<SandboxBackend> {
  const { PERDURE_SANDBOX: wanted, PERDURE_SANDBOX_RUNTIME: runtime } = config;
  if (wanted === 'bubblewrap' && runtime) {
    throw new Refusal('invalid', 'PERDURE_SANDBOX_RUNTIME needs Docker. Unset it, or set PERDURE_SANDBOX=docker.');
  }
  // A home keeps its back end, or an engine that starts late would part it from its sandboxes' local files.
  const automatic = wanted === 'auto' && !runtime && process.platform === 'linux';
  const chosen = automatic ? await lastBackend(config.PERDURE_HOME, ['docker', 'bubblewrap']) : wanted;
  if (chosen === 'bubblewrap') return createBubblewrapBackend(config.PERDURE_HOME);

  // Loaded on need: dockerode brings gRPC and SSH with it.
  const { findEngine, requireEngine } = await import('./docker-engine.ts');
  const { createDockerBackend } = await import('./docker.ts');
  // Whoever asked for a stronger runtime must not silently get less.
  if (chosen) return createDockerBackend(config, findEngine(config));
  try {
    const engine = findEngine(config);
    await requireEngine(engine);
    return createDockerBackend(config, engine);
  } catch {
    return createBubblewrapBackend(config.PERDURE_HOME);
  }
}
