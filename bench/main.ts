// Usage: npm run bench [-- PART…] [--json]
import { availableParallelism, cpus } from 'node:os';
import { print, printJson, report } from '../cli/output.ts';
import { formatFigures, type Figure } from './figures.ts';

/** Loaded one at a time, so that one part's libraries do not weigh on another's figures. */
const PARTS: Record<string, () => Promise<Figure[]>> = {
  steps: async () => (await import('./steps.ts')).benchSteps(report),
  skills: async () => (await import('./skills.ts')).benchSkills(report),
  sandbox: async () => (await import('./sandbox.ts')).benchSandbox(report),
  snapshots: async () => (await import('./snapshots.ts')).benchSnapshots(report),
  reading: async () => (await import('./reading.ts')).benchReading(report),
  approvals: async () => (await import('./approvals.ts')).benchApprovals(report),
  'long-tasks': async () => (await import('./long-tasks.ts')).benchLongTasks(report),
  adapter: async () => (await import('./adapter.ts')).benchAdapter(report),
  embedded: async () => (await import('./embedded.ts')).benchEmbedded(report),
  connectors: async () => (await import('./connectors.ts')).benchConnectors(report),
  previews: async () => (await import('./previews.ts')).benchPreviews(report),
  proxy: async () => (await import('./proxy.ts')).benchProxy(report),
  browser: async () => (await import('./browser.ts')).benchBrowser(report),
  memory: async () => (await import('./memory.ts')).benchMemory(report),
  costs: async () => (await import('./costs.ts')).benchCosts(report),
  neighbours: async () => (await import('./neighbours.ts')).benchNeighbours(report),
  automations: async () => (await import('./automations.ts')).benchAutomations(report),
  idle: async () => (await import('./idle.ts')).benchIdle(report),
  recovery: async () => (await import('./recovery.ts')).benchRecovery(report),
  load: async () => (await import('./load.ts')).benchLoad(report),
  soak: async () => (await import('./load.ts')).benchSoak(report),
  office: async () => (await import('./office.ts')).benchOffice(report),
  'first-start': async () => (await import('./first-start.ts')).benchFirstStart(report),
  console: async () => (await import('./console.ts')).benchConsole(report),
};

const args = process.argv.slice(2);
const named = args.filter((arg) => arg !== '--json');
const unknown = named.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) {
  report(`There is no part called ${unknown}. The parts are ${Object.keys(PARTS).join(', ')}.`);
  process.exit(2);
}

report(`${availableParallelism()} cores, ${cpus()[0]?.model}, Node ${process.version}`);
for (const [part, measure] of Object.entries(PARTS)) {
  // These take many minutes or need a model, so they run only when they are named.
  if (named.length > 0 ? !named.includes(part) : ['soak', 'first-start', 'embedded'].includes(part)) continue;
  const figures = await measure();
  if (args.includes('--json')) printJson({ part, figures });
  else print(`\n${formatFigures(figures)}\n`);
}
