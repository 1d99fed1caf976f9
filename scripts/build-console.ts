import { createHash } from 'node:crypto';
import { cpSync, existsSync, globSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { brotliCompress, constants, gzip } from 'node:zlib';
import { packageRoot } from '../launcher/paths.js';
import { ADDRESSES_CODE, ADDRESSES_FILE } from './build-addresses.ts';

const INPUTS = [
  '{console,client}/**',
  'contracts/{*-constants,hidden-characters}.ts',
  'package-lock.json',
  'scripts/build-console.ts',
];
const KEPT = join(packageRoot, 'node_modules/.cache/perdure-console');
const [OUTPUT, STAMP] = [join(KEPT, 'output'), join(KEPT, 'built-from')];

/** Puts the console in `target`. It is built again only when its inputs have changed. */
export async function buildConsole(target: string): Promise<void> {
  const fingerprint = fingerprintInputs();
  if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== fingerprint) {
    rmSync(KEPT, { recursive: true, force: true });
    await bundle();
    copyPdfData();
    await Promise.all(globSync('assets/*.{js,mjs,css}', { cwd: OUTPUT }).map((name) => compress(join(OUTPUT, name))));
    writeFileSync(STAMP, fingerprint);
  }
  cpSync(OUTPUT, target, { recursive: true });
}

function fingerprintInputs(): string {
  const hash = createHash('sha256').update(ADDRESSES_CODE);
  for (const name of globSync(INPUTS, { cwd: packageRoot }).sort()) {
    const path = join(packageRoot, name);
    if (statSync(path).isFile()) hash.update(name).update(readFileSync(path));
  }
  return hash.digest('hex');
}

async function bundle(): Promise<void> {
  // Under a test runner it is `test`, which would ship React's development build.
  process.env.NODE_ENV = 'production';
  const [{ build }, { default: tailwind }] = await Promise.all([import('vite'), import('@tailwindcss/vite')]);
  await build({
    configFile: false,
    root: join(packageRoot, 'console'),
    logLevel: 'error',
    plugins: [tailwind(), { name: 'addresses', load: (id) => (id === ADDRESSES_FILE ? ADDRESSES_CODE : null) }],
    build: {
      outDir: OUTPUT,
      // The first that know `light-dark()`.
      target: ['chrome123', 'firefox128', 'safari17.5'],
      assetsInlineLimit: 0,
      reportCompressedSize: false,
      license: { fileName: 'licenses.md' },
    },
  });
}

/** What the PDF viewer fetches by name: character maps for Chinese, Japanese and Korean, and image decoders. */
function copyPdfData(): void {
  const filter = (path: string): boolean => !/quickjs|_fallback/i.test(path);
  for (const folder of ['cmaps', 'wasm']) {
    cpSync(join(packageRoot, 'node_modules/pdfjs-dist', folder), join(OUTPUT, 'pdf', folder), {
      recursive: true,
      filter,
    });
  }
}

async function compress(path: string): Promise<void> {
  const bytes = await readFile(path);
  // Higher qualities take seconds for a few percent.
  const params = { [constants.BROTLI_PARAM_QUALITY]: 5 };
  await writeFile(`${path}.br`, await promisify(brotliCompress)(bytes, { params }));
  await writeFile(`${path}.gz`, await promisify(gzip)(bytes));
}
