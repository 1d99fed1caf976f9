import { expect } from 'vitest';
import { inspect, PHONE, testWithBrowser } from '../support/browser.ts';
import { bash, call, calls, fail, hold, say, SIDE_ANSWER, textOf, think } from '../support/scripted-model.ts';
import { button, choose, composer, conversationOf, idle, messages, pathOf, said, send, sidebar } from './support.ts';

const test = testWithBrowser();

const RICH = `## Findings

Growth is $r = 0.12$, at a price of $5 or $10.

| Region | Sales |
|---|--:|
| North | 120 |

\`\`\`python
print("hello")
\`\`\`

$$\\sum_{i=1}^n x_i$$

\`\`\`mermaid
flowchart LR
  Upload --> Clean --> Report
\`\`\`

- [x] Checked`;

test('a first message starts a conversation, whose reply shows code, tables, maths and diagrams', async ({
  page,
  model,
}) => {
  model.replies(think('Let me look at the figures.', say(RICH)));
  await page.goto('/');
  await composer(page).fill('Summarise the quarter');
  await inspect(page, 'home');
  await composer(page).press('Enter');

  await messages(page).getByRole('img', { name: 'Diagram' }).waitFor();
  await messages(page).getByRole('cell', { name: 'North' }).waitFor();
  await messages(page).locator('.hljs-string').waitFor();
  await expect.poll(() => page.locator('.katex').count()).toBe(2);
  await said(page, 'at a price of $5 or $10.');
  expect(await page.getByText('Let me look at the figures.').count()).toBe(0);
  await button(page, 'Reasoning').click();
  await said(page, 'Let me look at the figures.');
  await sidebar(page).getByRole('link', { name: SIDE_ANSWER }).waitFor();
  await inspect(page, 'chat');
});

test('markup in a reply stays text, and its remote image is not loaded', async ({ page, model, stack }) => {
  const image = `${model.url}/pixel.png`;
  model.replies(
    say(`<img src="${image}" onerror="document.title='run'">\n\n![chart](${image}) [go](javascript:void(0)) &amp;`),
  );
  const requested: string[] = [];
  page.on('request', (request) => requested.push(request.url()));
  await page.goto(pathOf(await stack.run('Show it')));
  await said(page, '<img src=');
  await said(page, 'go &');
  expect(await messages(page).locator('img').count()).toBe(0);
  expect(await messages(page).getByRole('link').allTextContents()).toEqual([`chart (${new URL(image).host})`]);
  expect(requested.filter((url) => !url.startsWith(stack.url))).toEqual([]);
});

test('a reload and a server restart in the middle of a run lose nothing, not even a draft', async ({
  page,
  model,
  stack,
}) => {
  await stack.alone();
  const reply = hold('The first half, ', 'and the second.');
  model.replies(bash('echo live output; until [ -e go ]; do sleep 0.1; done; rm go'));
  await page.goto('/');
  await send(page, 'Work for a while');
  await button(page, /^echo live output/).waitFor();
  await page.reload();
  await button(page, /^echo live output/).click();
  await messages(page).getByText('live output', { exact: true }).waitFor();
  await inspect(page, 'running');

  model.reset();
  model.replies(bash('touch go'));
  model.respond(({ messages: sent }) =>
    sent.some((each) => textOf(each).includes('Free it')) ? say('Freed.') : reply,
  );
  await stack.run('Free it');
  await said(page, 'The first half,');
  await composer(page).fill('Half a thought');
  await page.reload();
  await said(page, 'The first half,');
  expect(await composer(page).inputValue()).toBe('Half a thought');

  await stack.kill('api');
  await page.getByText('Reconnecting').waitFor();
  reply.release();
  await idle(page);
  expect(await messages(page).getByText('The first half').allTextContents()).toEqual([
    'The first half, and the second.',
  ]);
  await page.getByText('Reconnecting').waitFor({ state: 'hidden' });
});

test('a message can wait for its turn and be withdrawn, and a stopped run can be resumed', async ({ page, model }) => {
  const reply = hold('Starting', ' and finishing.');
  model.replies(reply);
  await page.goto('/');
  await send(page, 'A long job');
  await said(page, 'Starting');
  await composer(page).fill('Afterwards, this');
  await composer(page).press('Alt+Enter');
  await button(page, 'Withdraw').click();
  await page.getByText('Afterwards, this').waitFor({ state: 'hidden' });

  await button(page, 'Stop').click();
  await said(page, 'Stopped');
  reply.release();
  await button(page, 'Resume').click();
  await said(page, 'Starting and finishing.');
  await idle(page);
  expect(await messages(page).getByText('Stopped').count()).toBe(0);
});

test('a failure names its cause, and retrying or editing folds away what it replaces', async ({ page, model }) => {
  model.replies(fail(401), say('Paris.'), say('Rome.'));
  await page.goto('/');
  await send(page, 'The capital of France?');
  await page.getByRole('alert').getByText('401').waitFor();
  await inspect(page, 'failed');
  await button(page, 'Retry').click();
  await said(page, 'Paris.');

  await button(page, 'Edit').click();
  await page.getByRole('textbox', { name: 'Edit' }).fill('The capital of Italy?');
  await page.keyboard.press('Enter');
  await said(page, 'Rome.');
  expect(await messages(page).getByText('Paris.').count()).toBe(0);
  expect(JSON.stringify(model.requests.at(-1))).not.toContain('France');
  await button(page, /^Earlier version, 2/).click();
  await said(page, 'Paris.');
});

test('an undo shows what it will undo and keep before it does anything', async ({ page, model, stack }) => {
  const write = (path: string) => call('write_file', { path, content: 'draft' });
  model.replies(write('outline.md'), write('budget.csv'), say('Drafted both.'), say('Started over.'));
  const run = await stack.run('Draft an outline and a budget');
  const { sandboxId } = await stack.client.conversations.get(run.conversationId);
  const budget = await stack.client.files.readText(sandboxId, 'budget.csv');
  await stack.client.files.saveText(sandboxId, { ...budget, text: 'mine' });

  await page.goto(pathOf(run));
  await messages(page).getByRole('button', { name: 'More' }).click();
  await page.getByRole('menuitem', { name: 'Retry and undo its file changes' }).click();
  await page.getByRole('region', { name: 'Will be undone' }).getByText('outline.md').waitFor();
  await page.getByRole('region', { name: 'Will be kept' }).getByText('budget.csv').waitFor();
  await inspect(page, 'undo');
  expect(await stack.readFile(run, 'outline.md')).toBe('draft');

  await button(page, 'Undo and retry').click();
  await said(page, 'Started over.');
  await said(page, 'Which file changes were undone');
  await expect(stack.readFile(run, 'outline.md')).rejects.toMatchObject({ code: 'not_found' });
  expect(await stack.readFile(run, 'budget.csv')).toBe('mine');
});

test('files that are picked, pasted or dropped reach the sandbox with their names', async ({ page, model, stack }) => {
  model.replies(say('I have them.'));
  await page.goto('/');
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: '报告 (final).txt', mimeType: 'text/plain', buffer: Buffer.from('picked') });
  await page.evaluate(`{
    const carrying = (name) => { const data = new DataTransfer(); data.items.add(new File([name], name + '.txt')); return data; };
    document.querySelector('textarea').dispatchEvent(new ClipboardEvent('paste', { bubbles: true, clipboardData: carrying('pasted') }));
    document.body.dispatchEvent(new DragEvent('drop', { bubbles: true, dataTransfer: carrying('dropped') }));
  }`);
  await button(page, 'Remove dropped.txt').waitFor();
  await send(page, 'Read these');
  await said(page, '报告 (final).txt');
  await idle(page);
  const read = (name: string) => stack.readFile(conversationOf(page), `uploads/${name}.txt`);
  expect(await Promise.all(['报告 (final)', 'pasted', 'dropped'].map(read))).toEqual(['picked', 'pasted', 'dropped']);
});

test('a fork has the messages and the files as they were, and an edit shows its diff', async ({
  page,
  model,
  stack,
}) => {
  const edit = call('edit_file', { path: 'plan.txt', old_string: 'first', new_string: 'second' });
  model.replies(
    call('write_file', { path: 'plan.txt', content: 'first\n' }),
    say('Drafted.'),
    calls(say('Editing.'), edit),
    say('Revised.'),
  );
  const origin = await stack.run('Draft a plan');
  await stack.run('Revise it', { conversationId: origin.conversationId });
  await page.goto(pathOf(origin));
  await button(page, /plan\.txt.*\+1 −1/).click();
  await said(page, '+second');

  await page
    .getByRole('article')
    .filter({ hasText: 'Drafted.' })
    .getByRole('button', { name: 'Fork from here' })
    .click();
  await page.getByRole('link', { name: 'Forked from another conversation' }).waitFor();
  await said(page, 'Drafted.');
  expect(await page.getByText('Revised.').count()).toBe(0);
  expect(await button(page, 'Stop').count()).toBe(0);
  expect(await stack.readFile(conversationOf(page), 'plan.txt')).toBe('first\n');
});

test('a long conversation opens at its end, and earlier pages load without moving the text', async ({
  page,
  model,
  stack,
}) => {
  model.respond(({ messages: sent }) => say(`Answer to ${textOf(sent.at(-1)!)}.`));
  const { conversationId } = await stack.run('question 0');
  for (let turn = 1; turn < 16; turn++) await stack.run(`question ${turn}`, { conversationId });
  await page.goto(pathOf({ conversationId }));
  const topOf = async (text: string) => (await page.getByText(text).boundingBox())!.y;
  await expect.poll(() => topOf('Answer to question 15.')).toBeLessThan(800);
  expect(await page.getByText('Answer to question 0.').count()).toBe(0);

  const loaded = Promise.withResolvers<void>();
  await page.route('**/history?*', (route) => loaded.promise.then(() => route.continue()));
  await messages(page).evaluate((view) => view.scrollTo(0, 0));
  await button(page, 'Go to the newest message').waitFor();
  const before = await topOf('Answer to question 5.');
  loaded.resolve();
  await page.getByText('Answer to question 0.').waitFor();
  expect(Math.abs((await topOf('Answer to question 5.')) - before)).toBeLessThan(2);
});

test('a conversation is renamed, pinned, exported, archived, found and deleted', async ({ page, model, stack }) => {
  model.replies(say('Kept for later.'));
  const path = pathOf(await stack.run('Remember this'));
  await page.goto(path);
  await choose(page, 'Rename');
  await page.getByRole('dialog').getByLabel('Title').fill('Supplier contracts');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'Supplier contracts' }).waitFor();
  await choose(page, 'Pin');
  await sidebar(page).getByRole('region', { name: 'Pinned' }).getByText('Supplier contracts').waitFor();

  const [download] = await Promise.all([page.waitForEvent('download'), choose(page, 'Export as Markdown')]);
  expect(download.suggestedFilename()).toBe('Supplier contracts.md');
  expect((await (await download.createReadStream()).toArray()).join('')).toContain('Kept for later.');

  await choose(page, 'Archive');
  await sidebar(page).getByText('Supplier contracts').waitFor({ state: 'hidden' });
  await page.goto('/archive');
  await page.getByRole('link', { name: 'Supplier contracts' }).waitFor();
  await inspect(page, 'archive');
  await page.keyboard.press('Control+k');
  await page.getByRole('combobox').fill('supplier');
  await expect.poll(() => page.getByRole('option').allTextContents()).toEqual([expect.stringContaining('Supplier')]);
  await inspect(page, 'search');
  await page.keyboard.press('Enter');
  await said(page, 'Kept for later.');

  await choose(page, 'Delete');
  await button(page, 'Delete').click();
  await page.waitForURL('/');
  await page.goto(path);
  await page.getByText('There is nothing here').waitFor();
});

test('a run has a page with who started it, its steps and its link to Temporal', async ({ page, model, stack }) => {
  model.replies(calls(say('Counting first.'), bash('seq 3 | tee numbers.txt')), bash('exit 3'), say('Counted.'));
  const { runId } = await stack.run('Count to three');
  await page.goto('/runs');
  await page.getByRole('table').waitFor();
  await inspect(page, 'runs');
  await page.getByRole('table').getByRole('link').first().click();
  await page.waitForURL(`/runs/${runId}`);
  await page.reload();
  await button(page, /^Step 3 Counted/).waitFor();
  await page.getByText('Owner · API').waitFor();
  await button(page, /seq 3/).click();
  await button(page, 'Added numbers.txt').click();
  await page.getByText('+3', { exact: true }).waitFor();
  expect(await page.getByRole('link', { name: 'Open in Temporal' }).getAttribute('href')).toContain(runId);
  await inspect(page, 'run');
});

test('on a phone the sidebar is a drawer, and the panel takes the place of the chat', async ({
  openPage,
  model,
  stack,
}) => {
  model.replies(say('Small screens work.'));
  const { conversationId } = await stack.run('On the move');
  const page = await openPage({ viewport: PHONE, hasTouch: true, isMobile: true });
  await page.goto('/');
  await button(page, 'Show the sidebar').tap();
  await sidebar(page).locator(`[href$=${conversationId}]`).tap();
  await said(page, 'Small screens work.');
  await sidebar(page).waitFor({ state: 'hidden' });
  await composer(page).fill('One line');
  await composer(page).press('Enter');
  expect(await composer(page).inputValue()).toBe('One line\n');
  await button(page, 'Files and artifacts').tap();
  await messages(page).waitFor({ state: 'hidden' });
  // It is where the last button was, so a tap at once would be the second half of a double tap.
  await page.waitForTimeout(500);
  await button(page, 'Close the panel').tap();
  await said(page, 'Small screens work.');
});

test('any page of the console is served, but a missing route or asset is not mistaken for one', async ({ stack }) => {
  const get = (path: string) => fetch(stack.url + path);
  const served = await get('/runs/run_unknown');
  expect(served.headers.get('content-security-policy')).toContain("frame-ancestors 'none'");
  const script = await get(/\/assets\/[\w-]+\.js/.exec(await served.text())![0]);
  expect(script.headers.get('cache-control')).toContain('immutable');
  expect(script.headers.get('content-encoding')).toMatch(/gzip|br/);
  for (const path of ['/api/v1/nothing', '/assets/gone.js']) expect((await get(path)).status).toBe(404);
});

test('the theme and the language survive a reload', async ({ page }) => {
  await page.goto('/settings/appearance');
  await page.getByLabel('Theme').waitFor();
  await inspect(page, 'appearance');
  await page.getByLabel('Language').selectOption('zh');
  await page.goto('/');
  await page.getByText('今天做点什么？').waitFor();
  await inspect(page, 'chinese');
  await page.goto('/settings/appearance');
  await page.getByRole('main').getByLabel('主题').selectOption('dark');
  await page.reload();
  expect(await page.getByRole('main').getByLabel('主题').inputValue()).toBe('dark');
  expect(await page.locator('html').getAttribute('lang')).toBe('zh-CN');
});
