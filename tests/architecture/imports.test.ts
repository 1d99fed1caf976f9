import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../launcher/paths.js';
import { findCycle, importsOf, readImports, type Import } from './import-graph.ts';

/** What each top folder may import besides itself. */
const LAYERS: Record<string, string[]> = {
  launcher: [],
  bin: ['launcher'],
  contracts: [],
  migrations: [],
  client: ['contracts'],
  console: ['client', 'contracts'],
  'sandbox-agent': ['contracts'],
  workflows: ['contracts'],
  core: ['contracts', 'migrations', 'launcher'],
  api: ['core', 'contracts', 'launcher'],
  activities: ['core', 'contracts', 'launcher'],
  cli: ['client', 'core', 'contracts', 'launcher'],
};

/** Lowest first. A subject may import from its own tier and from those before it. */
const TIERS = [
  ['platform'],
  ['tenancy', 'audit'],
  ['team', 'secrets', 'policy', 'usage'],
  ['conversations', 'events'],
  ['approvals', 'models', 'egress'],
  ['runs'],
  ['snapshots', 'sandboxes'],
  ['tools', 'sandbox-tools', 'waits'],
  ['artifacts', 'brand', 'skills', 'connectors', 'memory', 'web', 'git', 'terminals', 'previews'],
  ['plans', 'helpers'],
  ['agent'],
  ['settings', 'actions'],
  ['automations', 'channels', 'langgraph'],
  ['monitoring', 'backup', 'schema'],
];

const imports = readImports(Object.keys(LAYERS));
const internal = imports.filter(({ external }) => !external);
const layerOf = (path: string) => path.split('/')[0]!;
const subjectOf = (path: string) => path.split('/')[1]!;
const tierOf = (path: string) => TIERS.findIndex((tier) => tier.includes(subjectOf(path)));
const named = (found: Import[]) => found.map(({ from, to }) => `${from} imports ${to}`);

/** The packages that a layer loads at run time, directly or through other files. */
function packagesLoadedBy(layer: string): Import[] {
  const loaded = imports.filter(({ typesOnly }) => !typesOnly);
  const files = new Set(loaded.map(({ from }) => from).filter((file) => layerOf(file) === layer));
  for (const file of files) {
    for (const { from, to, external } of loaded) if (from === file && !external) files.add(to);
  }
  return loaded.filter(({ from, external }) => external && files.has(from));
}

test('every form of import is seen, and a cycle is found', () => {
  const source = `import a, { type B } from './a.ts';\nimport type {\n  C,\n} from '../c.ts';\nimport 'd';
export * from './e.ts';\nexport type { F } from './f.ts';\nexport const g = await import('./g.ts');`;
  const seen = importsOf('x/y.ts', source).map(({ to, typesOnly }) => (typesOnly ? `type ${to}` : to));
  expect(seen).toEqual(['x/a.ts', 'type c.ts', 'd', 'x/e.ts', 'type x/f.ts', 'x/g.ts']);
  expect(findCycle(['ab', 'bc', 'cb'].map((edge) => ({ from: edge[0]!, to: edge[1]! })))).toBe('b → c → b');
  expect(internal.length).toBeGreaterThan(100);
});

test('each layer imports only those below it', () => {
  const strays = internal
    .filter(({ from, to }) => ![layerOf(from), ...LAYERS[layerOf(from)]!].includes(layerOf(to)))
    // A workflow calls activities by their types.
    .filter(({ from, to, typesOnly }) => !(typesOnly && layerOf(from) === 'workflows' && layerOf(to) === 'activities'));
  expect(named(strays)).toEqual([]);
});

test('the subjects of core import downward, with no cycle among them', () => {
  expect(globSync('core/*', { cwd: packageRoot }).filter((folder) => tierOf(folder) === -1)).toEqual([]);
  const crossing = internal.filter(
    ({ from, to }) => layerOf(from) === 'core' && layerOf(to) === 'core' && subjectOf(from) !== subjectOf(to),
  );
  expect(named(crossing.filter(({ from, to }) => tierOf(to) > tierOf(from)))).toEqual([]);
  expect(findCycle(crossing.map(({ from, to }) => ({ from: subjectOf(from), to: subjectOf(to) })))).toBeUndefined();
});

test('no file imports itself through others', () => {
  expect(findCycle(internal)).toBeUndefined();
});

test('the CLI acts through the client, except where it maintains the services', () => {
  // What it may share with the server: settings, words, and the packing of a local folder. These import only each other.
  const shared = /^core\/(platform\/(config|errors|ids|text)|skills\/(bundle|zip|zip-names))\.ts$/;
  const strays = internal.filter(
    ({ from, to }) =>
      (/^cli\/(?!stack\/)/.test(from) || shared.test(from)) && layerOf(to) === 'core' && !shared.test(to),
  );
  expect(named(strays)).toEqual([]);
});

test.for<[string, RegExp]>([
  ['workflows', /^@temporalio\/(workflow|common)$/],
  ['sandbox-agent', /^node:/],
  ['launcher', /^node:/],
])('%s loads nothing but %s', ([layer, allowed]) => {
  expect(named(packagesLoadedBy(layer).filter(({ to }) => !allowed.test(to)))).toEqual([]);
});

const CATALOG = '@earendil-works/pi-ai';

test('the package depends on everything that it loads', () => {
  const { dependencies } = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8'));
  const undeclared = imports
    .filter(
      ({ from, to, external, typesOnly }) =>
        external && !typesOnly && !to.startsWith('node:') && layerOf(from) !== 'console',
    )
    // Loaded only when the code runs from source.
    .filter(({ from, to }) => !(from === 'core/sandboxes/backends/agent-files.ts' && to === 'esbuild'))
    // Bundled whole, as the next test holds.
    .filter(({ from, to }) => !(from === 'core/models/facts/published.ts' && to.startsWith(`${CATALOG}/`)))
    .filter(({ to }) => !(/^(@[^/]+\/)?[^/]+/.exec(to)![0] in dependencies));
  expect(named(undeclared)).toEqual([]);
});

test('the catalog of models is inside the built programs, with its notice', () => {
  const built = globSync(`${packageRoot}/dist/programs/**/*.js`).map((file) => readFileSync(file, 'utf8'));
  expect(built.some((code) => code.includes(`"${CATALOG}`))).toBe(false);
  expect(built.some((code) => code.includes(`from ${CATALOG}. Copyright`))).toBe(true);
});
