import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { machine } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import type Docker from 'dockerode';
import { withFileLock } from '../../../launcher/lock.js';
import { cacheFolder, packageRoot } from '../../../launcher/paths.js';
import { findOnPath, programsFolder, programsInstalled } from '../../../launcher/programs.js';
import { isOutage, messageOf, Refusal } from '../../platform/errors.ts';
import { formatBytes } from '../../platform/text.ts';
import type { Report } from './backend.ts';
import { unlessStatus, type EngineInfo } from './docker-engine.ts';
import { ensureTools, IMAGE_FOLDER } from './tools.ts';

interface Progress {
  stream?: string;
  error?: string;
  id?: string;
  status?: string;
  progressDetail?: { current?: number };
}

const TOOL_LIST = join(packageRoot, 'environments', 'sandbox.yml');
const RECIPE = ['Dockerfile', 'Dockerfile.from-host', 'fonts.sh', 'prepare.sh'];
const REPORT_EVERY_BYTES = 20_000_000;

/** The image that is `base` with the sandbox's tools added. Named by all that goes into it, and built on first need. */
export async function ensureImage(docker: Docker, base: string, report: Report): Promise<string> {
  const inspect = (name: string) => unlessStatus([400, 404], docker.getImage(name).inspect());
  try {
    if (!(await inspect(base))) await pull(docker, base, report);
    const tag = await imageTag((await docker.getImage(base).inspect()).Id);
    if (await inspect(tag)) return tag;
    await withFileLock(join(cacheFolder(), 'images', `${tag.replace(':', '-')}.lock`), async () => {
      if (!(await inspect(tag))) await build(docker, base, tag, report);
    });
    return tag;
  } catch (cause) {
    if (isOutage(cause)) throw cause;
    const fix = "Check the image's name and the engine's network, or fetch it with `docker pull`.";
    throw new Refusal('invalid', `No sandbox image could be made from ${base}: ${messageOf(cause)}\n${fix}`, { cause });
  }
}

async function imageTag(baseId: string): Promise<string> {
  const hash = createHash('sha256').update(baseId);
  for (const path of [TOOL_LIST, ...RECIPE.map((name) => join(IMAGE_FOLDER, name))]) hash.update(await readFile(path));
  return `perdure-sandbox:${hash.digest('hex').slice(0, 12)}`;
}

async function pull(docker: Docker, image: string, report: Report): Promise<void> {
  report(`Pulling ${image} (once)`);
  const layers = new Map<string | undefined, number>();
  let reported = 0;
  for await (const { id, status, progressDetail } of readProgress(await docker.pull(image))) {
    if (status === 'Downloading') layers.set(id, progressDetail?.current ?? 0);
    const bytes = layers.values().reduce((sum, each) => sum + each, 0);
    if (bytes < reported + REPORT_EVERY_BYTES) continue;
    reported = bytes;
    report(`Pulling ${image}: ${formatBytes(bytes)}`);
  }
}

async function build(docker: Docker, base: string, tag: string, report: Report): Promise<void> {
  const fromHost = canCopyTools((await docker.info()) as EngineInfo);
  const tools = fromHost ? await ensureTools(report) : TOOL_LIST;
  report(`Building the sandbox image from ${base} (once)`);
  const context = spawn(
    'tar',
    ['-c', '-f', '-', '-C', IMAGE_FOLDER, ...RECIPE, '-C', dirname(tools), basename(tools)],
    {
      // Or macOS's tar adds attributes that the engine refuses.
      env: { ...process.env, COPYFILE_DISABLE: '1' },
      stdio: ['ignore', 'pipe', 'ignore'],
    },
  );
  context.on('error', (error) => context.stdout.destroy(error));
  const options = fromHost
    ? {
        dockerfile: 'Dockerfile.from-host',
        networkmode: 'none',
        buildargs: { BASE_IMAGE: base, TOOLS_NAME: basename(tools), TOOLS_PATH: tools },
      }
    : { buildargs: { BASE_IMAGE: base } as Record<string, string> };
  let stepOutput = '';
  try {
    const progress = await docker.buildImage(context.stdout, { t: tag, forcerm: true, ...options });
    for await (const { stream = '' } of readProgress(progress)) {
      const step = /^Step (\d+\/\d+)/.exec(stream)?.[1];
      if (step) report(`Building the sandbox image: step ${step}`);
      stepOutput = step ? '' : (stepOutput + stream).slice(-1000);
    }
  } catch (cause) {
    throw new Error(`${messageOf(cause)}\n${stepOutput.trim()}`, { cause });
  } finally {
    context.kill();
  }
}

/** Copying needs no network in the engine, and shares one download between both back ends and every base image. */
export function canCopyTools(engine: EngineInfo): boolean {
  const installable = programsInstalled('sandbox') || ['micromamba', 'mamba', 'conda'].some(findOnPath);
  // A sandbox's own /tmp would cover them.
  const covered = programsFolder('sandbox').startsWith('/tmp/');
  return process.platform === 'linux' && engine.Architecture === machine() && installable && !covered;
}

/** The engine answers 200 and reports a failure among the lines. */
async function* readProgress(input: NodeJS.ReadableStream): AsyncIterable<Progress> {
  for await (const line of createInterface({ input })) {
    const progress = JSON.parse(line || '{}') as Progress;
    if (progress.error) throw new Error(progress.error);
    yield progress;
  }
}
