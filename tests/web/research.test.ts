import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, vi } from 'vitest';
import { delegate, stepOf, taskOf } from '../agent/support.ts';
import { expectNoGapOrRepeat } from '../support/gates.ts';
import { startSite, type SitePage } from '../support/local-site.ts';
import { bash, call, calls, say, textOf, type ChatRequest } from '../support/scripted-model.ts';
import { testWithStack, type Stack } from '../support/stack.ts';

const WINDOW = 16_000;
const SEED = Number(process.env.PERDURE_TEST_SEED ?? 6);
const test = testWithStack({ modelFacts: { contextTokens: WINDOW } });

const PORTS = ['alder', 'birch', 'cedar', 'damson', 'elder', 'fir', 'ginkgo', 'hazel'];
const tonnesOf = (port: string) => 1000 + 137 * PORTS.indexOf(port);
const PAGES = Object.fromEntries(
  PORTS.flatMap((port): [string, SitePage][] => [
    [
      `/${port}`,
      { title: `Port ${port}`, body: `<p>Our cargo is in <a href="/${port}/year">this year's figures</a>.` },
    ],
    [`/${port}/year`, { title: 'Figures', body: `<p>The port handled ${tonnesOf(port)} tonnes this year.` }],
  ]),
);
const resultsIn = ({ messages }: ChatRequest) => messages.filter(({ role }) => role === 'tool').map(textOf);

/** Each step uses what the one before it returned, so only a run that lost nothing gets the report right. */
function research(request: ChatRequest) {
  const [port, results] = [taskOf(request), resultsIn(request)];
  const addressIn = (text = '', pattern: RegExp) => pattern.exec(text)?.[1] ?? 'missing';
  const source = addressIn(results[1], /\]\((http.*?)\)/);
  const finding = `${port}: [${/\d+ tonnes/.exec(results[2] ?? '')?.[0]}](${source})`;
  return [
    call('web_search', { query: port }),
    call('web_fetch', { url: addressIn(results[0], /^(http.*)$/m) }),
    call('web_fetch', { url: source }),
    bash(`echo '${finding}' >> findings.log; sleep 0.3`),
    say(finding),
  ][stepOf(request)]!;
}

function lead(request: ChatRequest) {
  // Results come in the order that the helpers finished.
  const report = resultsIn(request).slice(0, PORTS.length).sort().join('\n');
  return [
    calls(...PORTS.map((port) => delegate(port, { role: 'researcher' }))),
    call('write_file', { path: 'outputs/report.md', content: report }),
    call('present_files', { paths: ['outputs/report.md'] }),
    say(report),
  ][stepOf(request)]!;
}

/** What the outside world would see again if a stored reply or result were redone. */
async function finishedSteps({ db }: Stack, runId: string) {
  const messages = await db
    .selectFrom('messages')
    .innerJoin('runs', 'runs.id', 'messages.runId')
    .select(['runId', 'role', 'text'])
    .where('rootRunId', '=', runId)
    .orderBy('seq')
    .execute();
  return [...Map.groupBy(messages, (message) => message.runId).values()].flatMap((own) => {
    const port = own[0]!.text;
    const count = (wanted: string) => own.filter(({ role }) => role === wanted).length;
    const fetched = [`/search?q=${port}&format=json`, `/${port}`, `/${port}/year`].slice(0, count('tool'));
    return [...fetched, ...Array.from({ length: count('assistant') }, (_, step) => `${port} ${step}`)];
  });
}

test(
  'eight helpers research a site and their lead writes a cited report, while workers are killed at random',
  { timeout: 400_000 },
  async ({ stack, model }) => {
    await stack.alone();
    using site = await startSite(PAGES, () => sleep(100));
    await site.admit(stack.client);
    model.respond((request) => sleep(100, taskOf(request) === 'Survey' ? lead(request) : research(request)));
    const asked = () => model.requests.map((request) => `${taskOf(request)} ${stepOf(request)}`);
    const run = await stack.start('Survey');

    // The helpers make 40 model calls. One kill falls in each fifth of them.
    const moments = await fc.sample(fc.noBias(fc.tuple(fc.nat(7), fc.nat(300))), { seed: SEED, numRuns: 5 });
    const kills = [];
    for (const [fifth, [calls, delay]] of moments.entries()) {
      await vi.waitUntil(() => new Set(asked()).size > 1 + fifth * 8 + calls, { timeout: 120_000, interval: 5 });
      await sleep(delay);
      await stack.kill('worker');
      const finished = await finishedSteps(stack, run.runId);
      kills.push({ finished, asks: model.requests.length, visits: site.requests.length });
      await stack.untilHealthy();
    }
    const { text } = await run.until('run.completed');

    const report = PORTS.map((port) => `${port}: [${tonnesOf(port)} tonnes](${site.url}/${port}/year)`);
    expect(text).toBe(report.join('\n'));
    expect(await stack.readFile(run, 'outputs/report.md')).toBe(text);
    expect((await stack.readFile(run, 'findings.log')).trim().split('\n').sort()).toEqual(report);
    for (const { finished, asks, visits } of kills) {
      const afterwards = [...asked().slice(asks), ...site.requests.slice(visits)];
      expect(afterwards.filter((step) => finished.includes(step))).toEqual([]);
    }
    const all = await finishedSteps(stack, run.runId);
    expect(all.toSorted()).toEqual(
      [...new Set([...asked(), ...site.requests])].filter((step) => !step.startsWith('Survey')).sort(),
    );
    expect(kills.filter(({ finished }) => finished.length > 0 && finished.length < all.length).length).toBeGreaterThan(
      2,
    );
    expectNoGapOrRepeat(run);
  },
);

test('a page several windows long is read to its end, and no part of it is cut', async ({ stack, model }) => {
  const lines = Array.from({ length: 1500 }, (_, index) => `Entry ${index} of the harbour log is about 潮汐.`);
  using site = await startSite({ '/log': { title: 'Log', body: `<p>${lines.join('<p>')}` } });
  await site.admit(stack.client);
  const seen: string[] = [];
  model.respond((request) => {
    const last = textOf(request.messages.at(-1));
    seen.push(last);
    const offset = last === 'Read' ? '0' : /Go on with offset (\d+)/.exec(last)?.[1];
    return offset ? call('web_fetch', { url: `${site.url}/log`, offset: Number(offset) }) : say('done');
  });
  await stack.run('Read');

  expect(seen.join().match(/^Entry .*/gm)).toEqual(lines);
  expect(site.requests).toEqual(['/log']);
  expect(textOf(model.requests[0]!.messages[0])).toContain('<untrusted>');
  for (const request of model.requests) expect(Buffer.byteLength(JSON.stringify(request)) / 4).toBeLessThan(WINDOW);
});

test('the provider is set from the terminal and the workspace file, and its key never comes back', async ({
  stack,
}) => {
  const env = { SEARCH_KEY: 'the-right-search-key' };
  const file = join(stack.folder, 'workspace.yaml');
  await writeFile(file, 'webSearch: { provider: brave, keyFromEnv: SEARCH_KEY }');
  await stack.cli(['apply', file], { env });
  const { stdout: exported } = await stack.cli(['export']);
  expect(exported).toContain('webSearch:\n  provider: brave\n');
  expect(exported).not.toContain(env.SEARCH_KEY);
  await writeFile(file, exported);
  await stack.cli(['apply', file]);
  expect((await stack.cli(['web-search'])).stdout).toBe('brave, with a key\n');

  using site = await startSite(PAGES);
  await site.admit(stack.client);
  await stack.cli(['web-search', 'use', 'tavily', '--key-from-env', 'SEARCH_KEY'], { env });
  expect(await stack.client.webSearch.get()).toEqual({ provider: 'tavily', url: null, hasKey: true });
  await stack.cli(['web-search', 'use', 'searxng', '--url', site.url]);
  expect((await stack.cli(['web-search', 'try', 'cedar'])).stdout).toBe(`Port cedar\n  ${site.url}/cedar\n`);
});

test('a host that needs approval is fetched only after it is given', async ({ stack, model }) => {
  using site = await startSite(PAGES);
  await stack.client.network.set('workspace', { default: 'deny', confirm: [new URL(site.url).host] });
  const fetchFigures = call('web_fetch', { url: `${site.url}/alder/year` });
  model.replies(fetchFigures, fetchFigures, say('done'));
  const run = await stack.start('go');
  const { approvalId } = await run.until('approval.requested');
  expect(site.requests).toEqual([]);
  await stack.client.approvals.approve(approvalId);
  await run.until('run.completed');
  expect(run.results()).toEqual([expect.stringContaining('needs approval'), expect.stringContaining('1000 tonnes')]);
});
