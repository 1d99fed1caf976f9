import { existsSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { HOST_MACHINE } from '../core/egress/destination.ts';
import { FLAGS } from '../sandbox-agent/browser/flags.ts';
import { SYSTEM_CHROMIUM } from '../tests/browser/support.ts';
import { startSite } from '../tests/support/local-site.ts';
import { bash, call, say, startScriptedModel } from '../tests/support/scripted-model.ts';
import { interleave, median, type Figure, type Report } from './figures.ts';
import { complete, scriptedSettings, startInstallation } from './installation.ts';

const ROUNDS = 9;
const WORDS = 'High water is at noon.';

/** A whole step as the model sees it, from its call to its result, beside the same Chromium with no sandbox or proxy. */
export async function benchBrowser(report: Report): Promise<Figure[]> {
  if (!existsSync(SYSTEM_CHROMIUM)) {
    report(`The browser is not measured: there is no ${SYSTEM_CHROMIUM}.`);
    return [];
  }
  await using cleanUp = new AsyncDisposableStack();
  const model = cleanUp.adopt(await startScriptedModel(), (started) => started.close());
  const { client, perdure } = cleanUp.use(await startInstallation(scriptedSettings(model)));
  const site = cleanUp.use(await startSite({ '/': { title: 'Tides', body: `<p>${WORDS}` } }));
  await site.admit(client);
  const open = call('browser_read', { url: site.url.replace('127.0.0.1', HOST_MACHINE) });
  const [later, started]: [number[], number[]] = [[], []];

  /** In a new sandbox, which has run one command. */
  async function ours(): Promise<number> {
    const [script, asked] = [[bash('true'), open, open], [] as number[]];
    model.respond(() => script[asked.push(performance.now()) - 1] ?? say('done'));
    await complete(client, 'Read the page');
    const pages = model.requests.at(-1)?.messages.filter((message) => JSON.stringify(message).includes(WORDS));
    if (pages?.length !== 2) throw new Error(`The page was not read: ${model.lastToolResult()}`);
    for (const { id } of await client.sandboxes.list()) await perdure('sandbox', 'recycle', id);
    const [, first = 0, second = 0, end = 0] = asked;
    later.push(end - second);
    return second - first;
  }

  async function bare(): Promise<number> {
    // Ours, so that it too asks no other host.
    const args = FLAGS.filter((flag) => !flag.startsWith('--proxy-'));
    const began = performance.now();
    await using browser = await chromium.launch({ executablePath: SYSTEM_CHROMIUM, args });
    started.push(performance.now() - began);
    await (await browser.newPage()).goto(site.url);
    return performance.now() - began;
  }

  report('Measuring the first browser action beside a bare Chromium');
  await interleave(1, { ours, bare });
  const first = await interleave(ROUNDS, { ours, bare });
  const name = 'The first browser action, against launching Chromium';
  return [
    { name: `${name} on that page`, unit: 'ms', ours: first.ours, reference: first.bare, limit: 1.5 },
    { name: `${name} with no page`, unit: 'ms', ours: first.ours, reference: median(started) },
    { name: 'Opening a page after that', unit: 'ms', ours: median(later) },
  ];
}
