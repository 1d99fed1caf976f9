import { text } from 'node:stream/consumers';
import type Docker from 'dockerode';
import { loadConfig } from '../core/platform/config.ts';
import { findEngine } from '../core/sandboxes/backends/docker-engine.ts';
import { canStartEngine, withPrivateEngine } from '../tests/support/docker-engine.ts';
import { BASE_IMAGE } from '../tests/support/docker-images.ts';
import { startBareSandbox } from './bare-sandbox.ts';
import { countTo, startCountingModel } from './counting-model.ts';
import { interleave, timed, type Figure, type Report } from './figures.ts';
import { complete, scriptedSettings, startInstallation } from './installation.ts';
import { startLangGraph } from './langgraph.ts';

type Settings = Record<string, string>;

const COMMAND = 'echo $RANDOM >> steps.txt';

/** Beside a dockerode `exec` for each command, on the engine that DOCKER_HOST names or else on a private one. */
export async function benchSandbox(report: Report): Promise<Figure[]> {
  const { DOCKER_HOST, PERDURE_TEST_DOCKER_HOST } = process.env;
  const onPrivate = (host: string) => measure({ DOCKER_HOST: host, PERDURE_SANDBOX_IMAGE: BASE_IMAGE }, report);
  if (PERDURE_TEST_DOCKER_HOST) return onPrivate(PERDURE_TEST_DOCKER_HOST);
  if (DOCKER_HOST) return measure({ DOCKER_HOST }, report);
  if (canStartEngine()) return withPrivateEngine(onPrivate);
  report('Sandboxes are not measured: set DOCKER_HOST, or run as root with dockerd and debootstrap installed.');
  return [];
}

async function measure(engine: Settings, report: Report): Promise<Figure[]> {
  await using cleanUp = new AsyncDisposableStack();
  const settings = { ...engine, PERDURE_SANDBOX: 'docker' };
  const { docker } = findEngine(loadConfig(settings));

  report('Measuring a warm command beside a plain exec');
  const ours = await startBareSandbox(settings, cleanUp, report);
  // In a container just like ours.
  const exec = execIn(await findContainer(docker, ours.id));
  const command = await interleave(101, {
    ours: () => timed(() => ours.shell(COMMAND)),
    exec: () => timed(() => exec(COMMAND)),
  });

  report('Measuring sandboxed steps beside LangGraph');
  const model = cleanUp.adopt(await startCountingModel(), (started) => started.close());
  const installation = cleanUp.use(await startInstallation({ ...scriptedSettings(model), ...settings }));
  // Its volumes would outlive its home.
  cleanUp.defer(async () => {
    for (const { id } of await installation.client.sandboxes.list())
      await installation.perdure('sandbox', 'recycle', id);
  });
  const databaseUrl = installation.env.DATABASE_URL ?? '';
  const peer = cleanUp.use(
    await startLangGraph({ modelUrl: model.url, databaseUrl, storage: 'full', toolName: 'bash', runTool: exec }),
  );
  function timeAStep(steps: number, rounds: number): Promise<Record<'ours' | 'peer', number>> {
    const task = countTo(steps, 'bash');
    return interleave(rounds, {
      ours: async () => (await timed(() => complete(installation.client, task))) / steps,
      peer: async () => (await timed(() => peer.run(task))) / steps,
    });
  }
  await timeAStep(100, 1);
  const [short, long] = [await timeAStep(20, 7), await timeAStep(200, 3)];

  return [
    { name: 'A warm command', unit: 'ms', ours: command.ours, reference: command.exec, limit: 0.2 },
    { name: 'A sandboxed step, of 20', unit: 'ms', ours: short.ours, reference: short.peer, limit: 0.9 },
    { name: 'A sandboxed step, of 200', unit: 'ms', ours: long.ours, reference: long.peer, limit: 0.6 },
    { name: 'A new sandbox, to its first result', unit: 'ms', ours: ours.coldMs },
  ];
}

async function findContainer(docker: Docker, sandboxId: string): Promise<Docker.Container> {
  const [found] = await docker.listContainers({ filters: { label: [`perdure.sandbox=${sandboxId}`] } });
  if (!found) throw new Error('The sandbox has no container.');
  return docker.getContainer(found.Id);
}

/** The usual way to run a command in a container, and to learn its exit code. */
function execIn(container: Docker.Container): (command: string) => Promise<string> {
  return async (command) => {
    const exec = await container.exec({
      Cmd: ['bash', '-c', command],
      WorkingDir: '/workspace',
      AttachStdout: true,
      AttachStderr: true,
    });
    const output = await text(await exec.start({}));
    if ((await exec.inspect()).ExitCode) throw new Error(`The command failed: ${output}`);
    return output;
  };
}
