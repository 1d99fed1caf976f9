import { expect, onTestFinished } from 'vitest';
import { inspect, testWithBrowser, type Page } from '../support/browser.ts';
import { openShell } from '../support/computer.ts';
import { bash, call, calls, say } from '../support/scripted-model.ts';
import { button, idle, messages, pathOf, send } from './support.ts';

const test = testWithBrowser();
const panel = (page: Page) => page.getByRole('complementary', { name: 'Panel' });
const present = (...paths: string[]) => call('present_files', { paths });
const write = (path: string, content: string) => call('write_file', { path, content });

const MAKE_FILES = `python - <<'PYTHON'
import matplotlib.pyplot as plt
plt.bar(['North', 'South'], [120, 80]); plt.title('Sales by region'); plt.savefig('chart.png'); plt.savefig('chart.pdf'); plt.savefig('chart.svg')
open('cities.csv', 'w', encoding='gbk').write('城市;销量\\n北京;1,5\\n')
open('notes.md', 'w').write('# Notes\\n\\n![Sales](chart.png)')
open('broken.pdf', 'w').write('not a PDF')
PYTHON`;

test("an artifact opens by itself, and its scripts run with no reach into the console's origin", async ({
  page,
  model,
}) => {
  const probe = `<h1>Dashboard</h1><p id="out"></p><script>
    const tried = (act) => Promise.try(act).then(() => 'reached', () => 'refused');
    Promise.all([() => parent.document.title, () => parent.localStorage, () => indexedDB.open('x'), () => document.cookie, () => fetch('/healthz', { mode: 'no-cors' })].map(tried))
      .then((results) => (out.textContent = results.join(' ')));
  </script>`;
  model.replies(bash('sleep 1'), write('page.html', probe), present('page.html'), say('Here it is.'));
  await page.goto('/');
  await send(page, 'Build a dashboard');
  const frame = panel(page).frameLocator('iframe');
  await frame.getByText('refused refused refused refused refused').waitFor();
  await idle(page);

  model.replies(write('page.html', '<h1>Second draft</h1>'), present('page.html'), say('Updated.'));
  await send(page, 'Change it');
  await frame.getByText('Second draft').waitFor();
  await page.reload();
  await panel(page).getByRole('button', { name: 'Version 2' }).click();
  await page.getByRole('menuitemradio', { name: 'Version 1' }).click();
  await frame.getByText('Dashboard').waitFor();
  await button(page, 'Show the source').click();
  await panel(page).getByText('parent.document.title').waitFor();

  const widthOf = async () => (await panel(page).boundingBox())!.width;
  const before = await widthOf();
  await page.getByRole('separator', { name: 'Resize the panel' }).press('ArrowLeft');
  expect(await widthOf()).toBeGreaterThan(before);
});

test('a page in several files works as it was presented, with its form and its storage, and says what it cannot load', async ({
  page,
  model,
  stack,
}) => {
  const html = `<link rel="stylesheet" href="${model.url}/font.css"><link rel="stylesheet" href="look.css"><img src="missing.png">
    <form><button>Count</button></form><output></output><script src="js/app.js"></script>`;
  const script = `document.forms[0].onsubmit = (event) => {
    event.preventDefault();
    localStorage.setItem('count', Number(localStorage.getItem('count')) + 1);
    document.querySelector('output').value = '点击 ' + localStorage.getItem('count');
  };`;
  const files = calls(
    write('site/index.html', html),
    write('site/js/app.js', script),
    write('site/look.css', 'output { font-size: 40px }'),
  );
  const early = calls(write('site/index.html', html), write('site/look.css', 'output { font-size: 9px }'));
  const later = bash('echo "output { font-size: 8px }" > site/look.css');
  model.replies(early, present('site/index.html'), files, present('site/index.html'), later, say('Built.'));
  await page.goto(pathOf(await stack.run('Build a counter')));
  await messages(page).getByTitle('site/index.html').last().click();
  const frame = panel(page).frameLocator('iframe');
  await frame.getByRole('button').dblclick();
  await frame.getByText('点击 2').waitFor();
  expect((await frame.locator('output').boundingBox())!.height).toBeGreaterThan(39);
  await panel(page)
    .getByText(`loads from ${new URL(model.url).host} is missing`)
    .waitFor();
});

test('Markdown, images, PDF and tables have previews, and a broken one says so', async ({ page, model, stack }) => {
  const inPanel = panel(page);
  const signs = {
    'notes.md': inPanel.getByRole('img', { name: 'Sales' }),
    'chart.png': inPanel.getByRole('img', { name: 'chart.png' }),
    'chart.svg': inPanel.getByRole('img', { name: 'chart.svg' }),
    'chart.pdf': inPanel.getByRole('figure', { name: 'Page 1' }).getByText('Sales by region'),
    'cities.csv': inPanel.getByRole('cell', { name: '北京', exact: true }),
    'broken.pdf': inPanel.getByRole('alert'),
  };
  model.replies(bash(MAKE_FILES), present(...Object.keys(signs)), say('All done.'));
  await page.goto(pathOf(await stack.run('Make one of each')));
  for (const [name, sign] of Object.entries(signs)) {
    await messages(page).getByTitle(name, { exact: true }).click();
    await sign.waitFor();
    if (name === 'chart.pdf') await inspect(page, `preview-${name}`);
  }
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download').click()]);
  expect((await (await download.createReadStream()).toArray()).join('')).toBe('not a PDF');
});

test('the panel lists changes by run, and restores an earlier version of a file', async ({ page, model, stack }) => {
  model.replies(
    write('docs/plan.txt', 'first\n'),
    say('Written.'),
    write('docs/plan.txt', 'second\n'),
    say('Rewritten.'),
  );
  const run = await stack.run('Write a plan');
  await stack.run('Rewrite it', { conversationId: run.conversationId });
  await page.goto(pathOf(run));
  await button(page, 'Files and artifacts').click();
  await panel(page).getByText('No artifacts yet').waitFor();
  await button(page, 'Changes').click();
  await button(page, 'Changed docs/plan.txt').click();
  await panel(page).getByText('+second').waitFor();
  await inspect(page, 'changes');

  await button(page, 'Files').click();
  await button(page, /^docs /).click();
  await button(page, /^plan\.txt/).waitFor();
  await inspect(page, 'files');
  await button(page, /^plan\.txt/).click();
  await button(page, 'Versions').click();
  await page.getByRole('menuitemradio', { name: 'Added' }).click();
  await panel(page).getByText('first', { exact: true }).waitFor();
  await button(page, 'Restore').click();
  await page.getByText('Restored').waitFor();
  expect(await stack.readFile(run, 'docs/plan.txt')).toBe('first\n');
});

test('a full sandbox says so in its Files panel and in the terminal, whose shell lives on', async ({
  page,
  model,
  stack,
}) => {
  await stack.client.sandboxes.changeSettings({ diskMb: 20 });
  onTestFinished(async () => {
    await stack.client.sandboxes.changeSettings({ diskMb: null });
  });
  model.replies(bash('echo mine > thesis.md'), say('Written.'));
  const { conversationId } = await stack.run('Write it');
  const { sandboxId } = await stack.client.conversations.get(conversationId);
  const terminal = await openShell(stack.client, sandboxId);
  const chatty = `python3 -c "import time; [print('x' * 10 ** 6) or time.sleep(0.02) for _ in range(500)]" > /tmp/log`;
  await terminal.enter(chatty, 'python3 was killed, since it kept writing to /tmp/log');

  await page.goto(pathOf({ conversationId }));
  await button(page, 'Files and artifacts').click();
  await button(page, 'Files').click();
  await panel(page)
    .getByText(/disk is full.*Largest: \/tmp\/log/)
    .waitFor();
  await terminal.enter('rm /tmp/log; cat thesis.md', 'mine');
  await stack.client.sandboxes.operate(sandboxId, { kind: 'reset' });
});
