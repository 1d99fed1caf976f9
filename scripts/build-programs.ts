import { cpSync, existsSync, globSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { build, type Metafile, type Plugin } from 'esbuild';
import { packageRoot, PROGRAMS } from '../launcher/paths.js';
import { ADDRESSES_CODE, ADDRESSES_FILE } from './build-addresses.ts';

/**
 * Packages of many small files that a start would load one by one. The rest stay in node_modules: they are loaded
 * late, or read files of their own.
 */
const INLINED = new Set([
  '@anthropic-ai/sdk',
  // Only its catalog of models is used, so it is not installed with the package.
  '@earendil-works/pi-ai',
  '@fastify/swagger',
  '@zip.js/zip.js',
  'ajv',
  'ajv-formats',
  'better-auth',
  'commander',
  'cron-parser',
  'diff',
  'fastify',
  'fastify-type-provider-zod',
  'kysely',
  'minio',
  'openai',
  'unbash',
  'undici',
  'yaml',
  'zod',
]);
/** Even where an inlined package asks for them, since our code, or a package that stays, must meet the same copy. */
const SHARED = new Set([
  '@aws-sdk/credential-provider-node',
  '@opentelemetry/api',
  '@smithy/hash-node',
  '@smithy/signature-v4',
  'google-auth-library',
  'pg',
  'pino',
]);

const leaveOtherPackages: Plugin = {
  name: 'leave other packages',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./#]/ }, ({ path, importer }) => {
      const name = path.split('/', path.startsWith('@') ? 2 : 1).join('/');
      const ours = !relative(packageRoot, importer).includes('node_modules');
      return SHARED.has(name) || (ours && !INLINED.has(name)) ? { external: true } : undefined;
    });
  },
};

const inlineAddresses: Plugin = {
  name: 'addresses',
  setup(bundler) {
    bundler.onLoad({ filter: /addresses\.ts$/ }, ({ path }) =>
      path === ADDRESSES_FILE ? { contents: ADDRESSES_CODE } : null,
    );
  },
};

/** Split off, a CommonJS module has only a default export, which the type checker does not know. */
function refuseLateCommonJs({ inputs }: Metafile): void {
  for (const [file, { imports }] of Object.entries(inputs)) {
    const late = imports.find(({ kind, path }) => kind === 'dynamic-import' && inputs[path]?.format === 'cjs');
    if (late) throw new Error(`${file} loads ${late.path} late. Import it from a module of ours, and load that late.`);
  }
}

/** Finding and reading some 2,000 files was half of each process's start. Names are kept, for stack traces. */
export async function buildPrograms(folder: string): Promise<void> {
  const { metafile } = await build({
    absWorkingDir: packageRoot,
    entryPoints: Object.entries(PROGRAMS).map(([name, source]) => ({ in: join(packageRoot, source), out: name })),
    outdir: folder,
    chunkNames: 'parts/[name]-[hash]',
    bundle: true,
    splitting: true,
    metafile: true,
    platform: 'node',
    format: 'esm',
    plugins: [leaveOtherPackages, inlineAddresses],
    // For the CommonJS packages among those inlined.
    banner: { js: `const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);` },
  });
  refuseLateCommonJs(metafile);
}

/** Several builds' worth. */
const EARLIER_PARTS = 500;

/** A process that is running from an earlier build loads some of its parts only on first need. */
export function keepEarlierParts(earlier: string, folder: string): void {
  const age = (part: string): number => -statSync(join(earlier, part)).mtimeMs;
  const replaced = globSync('parts/*', { cwd: earlier }).filter((part) => !existsSync(join(folder, part)));
  for (const part of replaced.toSorted((one, other) => age(one) - age(other)).slice(0, EARLIER_PARTS)) {
    cpSync(join(earlier, part), join(folder, part), { preserveTimestamps: true });
  }
}
