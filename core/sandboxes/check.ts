import type { Config } from '../platform/config.ts';
import { Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { connectAgent } from './agent-connection.ts';
import { DEFAULT_LIMITS, type Report, type SandboxBackend } from './backends/backend.ts';
import { chooseBackend } from './backends/index.ts';
import { bindCall } from './call-sandbox.ts';
import { surveySets } from './on-need/fetch.ts';

const CHECK_TIMEOUT_SECONDS = 60;
const DISK_NOTE = 'Disk is limited for each sandbox by its guard, which also keeps a reserve for the services.';

/** Runs a command in a throw-away sandbox. Refuses with the fix if this host cannot. */
export async function checkSandbox(config: Config, report: Report): Promise<{ backend: string; notes: string[] }> {
  const backend = await chooseBackend(config);
  await backend.prepare(report);
  const id = newId('check');
  try {
    await backend.start({ id, limits: DEFAULT_LIMITS }, report);
    await tryCommand(backend, id);
  } finally {
    await backend.destroy(id);
  }
  return { backend: backend.name, notes: [...(await backend.describeLimits()), DISK_NOTE] };
}

export async function describeSets(config: Config): Promise<string> {
  const backend = await chooseBackend(config);
  const missing = (await surveySets(backend)).filter(({ fetched }) => !fetched).map(({ name }) => name);
  if (missing.length === 0) return 'Every set of on-need programs has been fetched.';
  return `To be fetched on first need: ${missing.join(', ')}. \`perdure programs fetch\` gets them now.`;
}

async function tryCommand(backend: SandboxBackend, id: string): Promise<void> {
  const connection = await connectAgent(backend, id);
  try {
    const { exitCode, output } = await bindCall(connection, {
      callId: id,
      signal: AbortSignal.timeout(2 * CHECK_TIMEOUT_SECONDS * 1000),
      onOutput: () => {},
      environment: {},
      commandTimeoutSeconds: CHECK_TIMEOUT_SECONDS,
    }).bash('python3 --version > written');
    if (exitCode !== 0) {
      throw new Refusal('invalid', `A ${backend.name} sandbox started, but could not run Python in it: ${output}`);
    }
  } finally {
    connection.close();
  }
}

/** Ends the processes of every sandbox of this PERDURE_HOME. Their files stay. */
export async function stopAllSandboxes(config: Config): Promise<void> {
  const backend = await chooseBackend(config);
  const running = (await backend.list()).filter((sandbox) => sandbox.running);
  await Promise.all(running.map(({ id }) => backend.stop(id)));
}
