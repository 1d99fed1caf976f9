import { readFileSync } from 'node:fs';
import { AGENT_FOLDER } from '../contracts/sandbox-protocol-constants.ts';
import { startBareSandbox } from './bare-sandbox.ts';
import { interleave, timed, type Figure, type Report } from './figures.ts';

/** Of the sizes below. A smaller one tries the benchmark out. */
const SHARE = Number(process.env.PERDURE_BENCH_SHARE ?? 1);
const ROUNDS = 3;
const DOCUMENTS = [
  { kind: 'pdf', size: 200, what: 'pages of PDF' },
  { kind: 'docx', size: 100, what: 'pages of Word' },
  { kind: 'xlsx', size: 100_000, what: 'rows of Excel' },
];

/** The reader beside markitdown, each as a new process in one sandbox, and beside itself at ten times the size. */
export async function benchReading(report: Report): Promise<Figure[]> {
  await using cleanUp = new AsyncDisposableStack();
  const { call, shell } = await startBareSandbox(process.env, cleanUp, report);
  await call().write('make.py', readFileSync(new URL('long-documents.py', import.meta.url), 'utf8'));
  await shell('need extras; markitdown --version');
  const whole = (path: string) => () =>
    timed(() => shell(`python3 -EsB ${AGENT_FOLDER}/convert/main.py view '${JSON.stringify({ path })}' > /tmp/text`));
  const firstPart = (path: string) => () => timed(() => call().read({ path, offset: 1, limit: 2000 }));

  const figures: Figure[] = [];
  for (const { kind, size, what } of DOCUMENTS) {
    const length = Math.ceil(size * SHARE);
    const name = `${length.toLocaleString('en')} ${what}`;
    report(`Measuring ${name}, and ten times as many`);
    const [small, large] = [`small.${kind}`, `large.${kind}`];
    await shell(`python3 make.py ${kind} ${length} ${small} && python3 make.py ${kind} ${10 * length} ${large}`);
    const all = await interleave(ROUNDS, {
      small: whole(small),
      peer: () => timed(() => shell(`markitdown ${small} > /tmp/text`)),
      large: whole(large),
    });
    const first = await interleave(2 * ROUNDS + 1, { small: firstPart(small), large: firstPart(large) });
    figures.push(
      { name: `${name}, against markitdown`, unit: 'ms', ours: all.small, reference: all.peer, limit: 1 },
      { name: '  ten times as many, against those', unit: 'ms', ours: all.large, reference: all.small, limit: 10 },
      { name: '  the first part of each', unit: 'ms', ours: first.large, reference: first.small, limit: 3 },
    );
  }
  return figures;
}
