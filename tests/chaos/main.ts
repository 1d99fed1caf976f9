// Usage: npm run chaos [-- --seed N --runs N --faults N --logs FOLDER]
import { parseArgs } from 'node:util';
import { interruption } from '../../cli/exit.ts';
import { formatTable, print, report } from '../../cli/output.ts';
import { runChaos } from './chaos.ts';

const text = (value: string) => ({ type: 'string', default: value }) as const;
const { values } = parseArgs({ options: { seed: text('1'), runs: text('1000'), faults: text('200'), logs: text('') } });
const [seed, runs, faults] = (['seed', 'runs', 'faults'] as const).map((name) => {
  if (/^[1-9]\d*$/.test(values[name])) return Number(values[name]);
  report(`--${name} must be a whole number above 0.`);
  return process.exit(2);
}) as [number, number, number];

const signal = interruption();
const options = { seed, runs, faults, report, signal, logsFolder: values.logs || undefined };
const { found, ...totals } = await runChaos(options).catch((error) => {
  if (signal.aborted) process.exit(1);
  throw error;
});
const counts = Object.entries(found).map(([name, { length }]) => [name, length] as const);
const inWords = (name: string) => name.replaceAll(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
print(formatTable([...Object.entries(totals), ...counts].map(([name, count]) => [inWords(name), String(count)])));
for (const [name, cases] of Object.entries(found)) for (const one of cases) print(`${inWords(name)}: ${one}`);
process.exit(counts.some(([, count]) => count > 0) ? 1 : 0);
