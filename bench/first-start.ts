import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cacheFolder, packageRoot } from '../launcher/paths.js';
import { startScriptedModel } from '../tests/support/scripted-model.ts';
import { interleave, timed, type Figure, type Report } from './figures.ts';
import { NO_OTHER_SERVICES, scriptedSettings } from './installation.ts';

/** The release from before sandboxes had an office engine. */
const BASELINE = '0593454';
const ROUNDS = Number(process.env.PERDURE_BENCH_ROUNDS ?? 3);

const run = promisify(execFile);

/** What a newcomer waits for: from a fresh clone and empty caches until `up` has run a command in a sandbox. */
export async function benchFirstStart(report: Report): Promise<Figure[]> {
  const { ours, reference } = await interleave(ROUNDS, {
    ours: () => timeFirstStart('HEAD', report),
    reference: () => timeFirstStart(BASELINE, report),
  });
  return [{ name: `The first start, against commit ${BASELINE}`, unit: 's', ours, reference, limit: 1.1 }];
}

async function timeFirstStart(commit: string, report: Report): Promise<number> {
  await using cleanUp = new AsyncDisposableStack();
  const makeFolder = async (parent: string): Promise<string> =>
    cleanUp.adopt(await mkdtemp(join(parent, 'perdure-bench-')), (made) => rm(made, { recursive: true, force: true }));
  // The programs are not put in /tmp, which a sandbox's own would cover.
  const [folder, home] = [await makeFolder(cacheFolder()), await makeFolder(tmpdir())];
  const clone = join(folder, 'clone');
  await run('git', ['clone', '--quiet', '--shared', packageRoot, clone]);
  await run('git', ['checkout', '--quiet', commit], { cwd: clone });

  const model = cleanUp.adopt(await startScriptedModel(), (started) => started.close());
  const env = {
    ...process.env,
    ...NO_OTHER_SERVICES,
    ...scriptedSettings(model),
    PERDURE_HOME: home,
    PERDURE_PORT: '0',
    PERDURE_CACHE: join(folder, 'cache'),
    CONDA_PKGS_DIRS: join(folder, 'conda'),
    npm_config_cache: join(folder, 'npm'),
  };
  const perdure = (...args: string[]) => run('npm', ['start', '--', ...args], { cwd: clone, env });
  cleanUp.defer(() => perdure('down').then(() => {}));

  const seconds = (await timed(() => perdure('up', '--detach'))) / 1000;
  report(`The first start of ${commit} took ${Math.round(seconds)} s`);
  return seconds;
}
