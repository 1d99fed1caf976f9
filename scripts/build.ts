import { execFileSync } from 'node:child_process';
import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';
import { BUILD_STAMP, fingerprintSources } from '../launcher/clone.js';
import { packageRoot } from '../launcher/paths.js';
import { ADDRESSES_CODE } from './build-addresses.ts';
import { buildConsole } from './build-console.ts';
import { buildPrograms, keepEarlierParts } from './build-programs.ts';

const at = (path: string): string => join(packageRoot, path);
// Built aside and swapped in, so that dist/ is never half written.
const [NEXT, CURRENT, PREVIOUS] = [at('dist.next'), at('dist'), at('dist.previous')];

/** The typed client, which other programs import, and the workflows, which Temporal bundles. */
function compile(): void {
  const options = ['--project', at('tsconfig.build.json'), '--outDir', NEXT];
  execFileSync(at('node_modules/.bin/tsc'), options, { stdio: 'inherit' });
  writeFileSync(join(NEXT, 'client/addresses.js'), ADDRESSES_CODE);
}

/** Prebundled, a worker starts in half the time and never loads webpack. */
async function bundleWorkflows(): Promise<void> {
  const { code } = await bundleWorkflowCode({
    workflowsPath: join(NEXT, 'workflows/index.js'),
    payloadConverterPath: join(NEXT, 'workflows/payloads.js'),
    logger: new DefaultLogger('WARN'),
  });
  await writeFile(join(NEXT, 'workflows.bundle.js'), code);
}

/** One file, so that a back end can hand it to a sandbox whole. */
async function bundleSandboxAgent(): Promise<void> {
  await build({
    entryPoints: [at('sandbox-agent/main.ts')],
    outfile: join(NEXT, 'sandbox-agent.mjs'),
    bundle: true,
    platform: 'node',
    format: 'esm',
  });
}

const fingerprint = fingerprintSources();
for (const folder of [NEXT, PREVIOUS]) rmSync(folder, { recursive: true, force: true });
compile();
await bundleWorkflows();
await bundleSandboxAgent();
await buildPrograms(join(NEXT, 'programs'));
await buildConsole(join(NEXT, 'console'));
keepEarlierParts(join(CURRENT, 'programs'), join(NEXT, 'programs'));
writeFileSync(join(NEXT, BUILD_STAMP), fingerprint);
if (existsSync(CURRENT)) renameSync(CURRENT, PREVIOUS);
renameSync(NEXT, CURRENT);
rmSync(PREVIOUS, { recursive: true, force: true });
