import { once } from 'node:events';
import { openAsBlob } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { button, pathOf, said, send } from '../console/support.ts';
import { inspect, testWithBrowser, type Page, type Visitor } from '../support/browser.ts';
import { askPreview, echoServer, enterPreview, PATIENCE } from '../support/computer.ts';
import { bash, call, say } from '../support/scripted-model.ts';
import type { Stack } from '../support/stack.ts';
import { addMember } from '../support/team.ts';
import { signUp } from '../support/visitor.ts';
import { auditOf, packVite, showServer } from './support.ts';

const test = testWithBrowser();

const panel = (page: Page) => page.getByRole('complementary', { name: 'Panel' });
const shown = (page: Page) => panel(page).frameLocator('iframe');
const frameOf = (page: Page) => page.frames().find((frame) => frame.url().includes('//prv-'))!;

/** A member in a browser with a session's cookie, as people have, and not a key. */
async function signIn(stack: Stack, openPage: (visitor: Visitor) => Promise<Page>, canUseTerminal = false) {
  const person = await signUp(stack.url, stack.client);
  await stack.client.members.change(person.member.id, { canUseTerminal });
  const page = await openPage({ token: null });
  const [name = '', value = ''] = person.cookie().split('=');
  await page.context().addCookies([{ name, value, url: stack.url, httpOnly: true, sameSite: 'Lax' }]);
  return { ...person, page, as: person.client() };
}

const APP = `mkdir -p app && cd app && tar -xf ../uploads/vite.tar -C /tmp && rm ../uploads/vite.tar
echo '<title>Shop</title><body style="font-family: sans-serif"><h1></h1><input aria-label="Note"><script type="module" src="/main.js"></script>' > index.html
echo 'document.querySelector("h1").textContent = "First draft"; import.meta.hot.accept();' > main.js
node /tmp/node_modules/vite/bin/vite.js --port 5173 > /tmp/vite.log 2>&1 &
until grep -q Local /tmp/vite.log; do kill -0 $! || break; sleep 0.1; done; cat /tmp/vite.log`;

test('a Vite app shows in the panel and hot-reloads, the terminal runs top, and another member can open neither', async ({
  stack,
  model,
  openPage,
}) => {
  const { page, as } = await signIn(stack, openPage, true);
  const upload = await as.files.upload('vite.tar', await openAsBlob(await packVite(stack.folder)));
  const conversation = await as.conversations.create({});
  await as.sandboxes.operate(conversation.sandboxId, { kind: 'upload', uploadId: upload.id });
  await page.goto(pathOf({ conversationId: conversation.id }));
  model.replies(bash(APP), call('show_preview', { port: 5173, title: 'Shop' }), say('It is running.'));
  await send(page, 'Show me the app');
  await said(page, 'It is running.');
  expect(model.lastToolResult()).toContain('can now see port 5173');
  await shown(page).getByRole('heading', { name: 'First draft' }).waitFor();
  await shown(page).getByLabel('Note').fill('kept');

  const edit = { path: 'app/main.js', old_string: 'First draft', new_string: 'Second draft' };
  model.replies(call('edit_file', edit), say('Changed.'));
  await send(page, 'Change the heading');
  await shown(page).getByRole('heading', { name: 'Second draft' }).waitFor();
  expect(await shown(page).getByLabel('Note').inputValue(), 'the page was not loaded again').toBe('kept');
  await said(page, 'Changed.');
  await inspect(page, 'preview');

  await button(page, 'Terminal').click();
  await inspect(page, 'terminal-empty');
  await button(page, 'Open a terminal').click();
  const screen = page.getByRole('group', { name: 'Terminal', exact: true });
  await screen.getByText('$', { exact: true }).waitFor();
  await page.keyboard.type('top\n');
  await screen.getByText('load average').waitFor();
  await screen.getByText(/PID\s+USER/).waitFor();
  await inspect(page, 'terminal');
  await page.reload();
  await screen.getByText('load average').first().waitFor();
  await page.keyboard.type('q');
  await screen.getByText('$', { exact: true }).waitFor();
  await page.keyboard.type('echo $((6 * 7))th\n');
  await screen.getByText('42th').waitFor();

  const other = await signIn(stack, openPage, true);
  const [preview] = await as.previews.list(conversation.sandboxId);
  const [terminal] = await as.terminals.list(conversation.sandboxId);
  await other.page.goto(`/previews/${preview!.id}`);
  await other.page
    .getByRole('link', { name: /conversation|home/i })
    .last()
    .waitFor();
  expect(other.page.url()).toContain(stack.url);
  const address = `${stack.url.replace('http', 'ws')}/api/v1/terminals/${terminal!.id}/socket`;
  const attach = `new Promise((resolve) => Object.assign(new WebSocket('${address}'), { onopen: () => resolve('open'), onerror: () => resolve('refused') }))`;
  expect([await other.page.evaluate(attach), await page.evaluate(attach)]).toEqual(['refused', 'open']);
  await expect(other.as.previews.open(preview!.id)).rejects.toMatchObject({ code: 'not_found' });
  await expect(other.as.terminals.open(conversation.sandboxId)).rejects.toMatchObject({ code: 'not_found' });
  const { origin } = new URL((await as.previews.open(preview!.id)).url);
  expect((await other.page.goto(origin))?.status()).toBe(401);

  // Its own member gets in from there, in a tab of its own.
  await page.goto(`${origin}/`);
  const [tab] = await Promise.all([page.waitForEvent('popup'), page.getByText('Open it through Perdure').click()]);
  await tab.getByRole('heading', { name: 'Second draft' }).waitFor();
});

test("a preview's page reaches neither the console, nor its API, nor another preview", async ({
  stack,
  model,
  openPage,
}) => {
  const { page, as } = await signIn(stack, openPage);
  const other = await showServer({ stack, model }, 3001, { as });
  await page.goto(pathOf(other));
  await page.getByRole('button', { name: /Port 3001/ }).click();
  await shown(page).getByText('Port 3001').waitFor();
  const neighbour = new URL(frameOf(page).url()).origin;
  await showServer({ stack, model }, 3002, { as, conversationId: other.conversationId });
  await shown(page).getByText('Port 3002').waitFor();

  const tries = await frameOf(page).evaluate<Record<string, string>>(`(async () => {
    const attempt = (work) => Promise.resolve().then(work).catch(() => 'refused');
    const read = (url, init) => attempt(async () => (await fetch(url, { credentials: 'include', ...init })).text());
    const load = (element) => new Promise((resolve) =>
      Object.assign(element, { onload: () => resolve('loaded'), onopen: () => resolve('loaded'), onerror: () => resolve('refused') }));
    document.cookie = 'own=1; Secure; SameSite=None; Partitioned';
    return {
      cookies: document.cookie,
      sent: JSON.parse(await read('/')).headers.cookie,
      console: await attempt(() => parent.document.title),
      navigation: await attempt(() => void (top.location = '/')),
      api: await read('${stack.url}/api/v1/me'),
      change: await read('${stack.url}/api/v1/conversations', { method: 'POST', mode: 'no-cors' }),
      apiHere: JSON.parse(await read('/api/v1/me')).url,
      neighbour: await read('${neighbour}/'),
      script: await load(document.head.appendChild(Object.assign(document.createElement('script'), { src: '${neighbour}/' }))),
      socket: await attempt(() => load(new WebSocket('${neighbour.replace('http', 'ws')}'))),
      serviceWorker: await attempt(() => navigator.serviceWorker.register('/?script').then(() => 'registered')),
      ownSocket: await load(new WebSocket('ws://' + location.host)),
    };
  })()`);
  expect(tries).toEqual({
    cookies: 'own=1',
    sent: 'own=1',
    console: 'refused',
    navigation: 'refused',
    api: 'refused',
    change: 'refused',
    apiHere: '/api/v1/me',
    neighbour: 'refused',
    script: 'refused',
    socket: 'refused',
    serviceWorker: 'refused',
    ownSocket: 'loaded',
  });
  expect((await as.conversations.list()).items).toHaveLength(1);
});

test('a port with nothing listening says so, and shows its page once there is one', async ({ stack, model, page }) => {
  const preview = await showServer({ stack, model }, 3003);
  const { conversationId } = preview;
  model.replies(call('show_preview', { port: 3999 }), bash('kill $(cat /tmp/3003.pid)'), say('Stopped'));
  expect((await stack.run('Stop it', { conversationId })).results()[0]).toMatch(
    /^Nothing is listening on port 3999 in the sandbox.* Something listens on .*3003/,
  );
  await page.goto(pathOf(preview));
  await page.getByRole('button', { name: /Port 3003/ }).click();
  await shown(page).getByText('Nothing is listening on port 3003').waitFor();
  await inspect(page, 'preview-silent');
  model.replies(bash(echoServer(3003, '::')), say('Started'));
  await stack.run('Start it', { conversationId });
  await shown(page).getByRole('heading', { name: 'Port 3003' }).waitFor();
});

test('a file is edited in the panel, and a change made meanwhile is not overwritten unasked', async ({
  stack,
  model,
  page,
}) => {
  model.replies(bash(String.raw`printf 'one\r\ntwo\r\n' > notes.txt`), say('Written'));
  const run = await stack.run('Write');
  await page.goto(pathOf(run));
  await said(page, 'Written');
  await page.keyboard.press('Control+.');
  await button(page, 'Files').click();
  await panel(page).getByText('notes.txt').click();
  await panel(page).getByRole('button', { name: 'Edit' }).click();
  const editor = page.getByRole('textbox', { name: 'Content of notes.txt' });
  await editor.press('Control+End');
  await page.keyboard.type('三\n');
  await page.keyboard.press('Control+s');
  await page.getByText('Saved', { exact: true }).waitFor();
  expect(await stack.readFile(run, 'notes.txt')).toBe('one\r\ntwo\r\n三\r\n');

  await page.keyboard.type('mine');
  model.replies(bash('echo theirs > notes.txt'), say('Rewritten'));
  await stack.run('Rewrite', { conversationId: run.conversationId });
  await page.reload();
  await editor.getByText('mine').waitFor();
  await button(page, 'Save').click();
  await page.getByText('This file has changed since you opened it').waitFor();
  await inspect(page, 'editor');
  expect(await stack.readFile(run, 'notes.txt')).toBe('theirs\n');
  await button(page, 'Overwrite').click();
  await page.getByText('Unsaved').waitFor({ state: 'hidden' });
  expect(await stack.readFile(run, 'notes.txt')).toBe('one\r\ntwo\r\n三\r\nmine');
});

test('a server is spoken to as localhost, and its answer commands nothing beyond its own origin', async ({
  stack,
  model,
}) => {
  const { ask, origin, cookie } = await enterPreview(stack.client, (await showServer({ stack, model }, 3004)).id);
  const headers = {
    origin,
    cookie: `a=1; ${cookie}`,
    'x-forwarded-access-token': 'secret',
    authorization: `Bearer ${stack.token}`,
  };
  const body = '报告'.repeat(1_000_000);
  const heard = JSON.parse((await ask('/a%20b?c=d', { method: 'PUT', headers, body })).text);
  expect(heard).toMatchObject({ method: 'PUT', url: '/a%20b?c=d' });
  expect(heard.body === body).toBe(true);
  expect(heard.headers).toEqual({
    host: 'localhost:3004',
    origin: 'http://localhost:3004',
    cookie: 'a=1',
    connection: 'keep-alive',
    'content-length': String(Buffer.byteLength(body)),
  });

  const given = {
    location: 'http://localhost:3004/next',
    'set-cookie': ['b=2; Domain=localhost; HttpOnly', 'perdure-preview=mine'],
    'x-accel-redirect': '/internal',
    'x-frame-options': 'DENY',
    'clear-site-data': '"cookies"',
    'cache-control': 'public, max-age=600',
  };
  const answer = await ask(`/?${new URLSearchParams({ headers: JSON.stringify(given) }).toString()}`);
  expect(answer.headers).toMatchObject({
    location: `${origin}/next`,
    'set-cookie': ['b=2; HttpOnly; Secure; SameSite=None; Partitioned'],
    'cache-control': 'private, no-cache',
  });
  expect(Object.keys(answer.headers).filter((name) => /redirect|frame|clear|access-control/.test(name))).toEqual([]);

  const sizes = Array.from({ length: 60 }, (_, index) => index ** 4);
  const many = await Promise.all(sizes.map(async (size) => (await ask(`/?bytes=${size}`)).text.length));
  expect(many).toEqual(sizes);
  expect(await ask('/?hang-up')).toMatchObject({
    status: 502,
    text: 'The server on port 3004 hung up without an answer.\n',
  });
  expect(Number((await ask('/?hang-ups')).text), 'not once for each idle connection').toBeLessThanOrEqual(2);
});

test("a page may load from other hosts only while the sandbox's own network is open", async ({ stack, model }) => {
  const admin = await addMember(stack, 'owner', { in: 'another workspace' });
  const { ask } = await enterPreview(admin.client, (await showServer({ stack, model }, 3005, { as: admin.client })).id);
  expect((await ask('/?page')).headers['content-security-policy']).toContain('https:');
  await admin.client.network.set('workspace', { default: 'deny' });
  expect((await ask('/?page')).headers['content-security-policy']).not.toContain('https:');
  await admin.client.network.set('workspace', { default: 'allow' });
  expect((await ask('/?page')).headers['content-security-policy']).toContain('https:');
  await stack.client.network.set('organization', { default: 'confirm' });
  onTestFinished(async () => {
    await stack.client.network.set('organization', { default: 'allow' });
  });
  expect((await ask('/?page')).headers['content-security-policy']).not.toContain('https:');
});

test('a link works once, a pass opens one preview, and only for its own pages', async ({ stack, model }) => {
  const [one, two] = [await showServer({ stack, model }, 3006), await showServer({ stack, model }, 3007)];
  const [first, second] = [await enterPreview(stack.client, one.id), await enterPreview(stack.client, two.id)];
  expect((await askPreview(first.url)).headers['set-cookie']).toBeUndefined();
  const unspent = (await stack.client.previews.open(one.id)).url;
  expect((await askPreview(unspent.replace(first.origin, second.origin))).headers['set-cookie']).toBeUndefined();
  expect((await askPreview(unspent.replace(/path=.*/, 'path=//example.com'))).headers.location).toBe(
    `${first.origin}/`,
  );

  expect((await second.ask('/', { headers: { cookie: first.cookie } })).status).toBe(401);
  for (const headers of [{ origin: second.origin }, { 'sec-fetch-site': 'same-site', 'sec-fetch-mode': 'no-cors' }]) {
    expect((await first.ask('/', { headers: headers as never })).status).toBe(403);
  }
  await expect(first.socket('/', second.origin)).rejects.toThrow('403');
  await expect(stack.client.previews.add(one.sandboxId, { port: 15_128 })).rejects.toThrow("sandbox's proxy");

  const printed = await stack.cli(['previews', 'open', '3006', '--path', '/docs']);
  expect((await askPreview(printed.stdout.trim())).headers.location).toBe(`${first.origin}/docs`);
  await stack.cli(['previews', 'remove', one.id]);
  expect((await first.ask('/')).status).toBe(401);
  expect((await auditOf(stack, one.id)).map(({ action }) => action)).toEqual([
    'preview.shown',
    ...Array(3).fill('preview.opened'),
    'preview.removed',
  ]);
});

test('an open preview ends with a membership, a place in the group, a role, a session or a key', async ({
  stack,
  model,
}) => {
  const [removed, excluded, demoted, keyed] = [
    await addMember(stack),
    await addMember(stack),
    await addMember(stack),
    await addMember(stack),
  ];
  const leaver = await signUp(stack.url, stack.client);
  const participantIds = [leaver.member.id, ...[removed, excluded, demoted, keyed].map(({ memberId }) => memberId)];
  const group = await stack.client.conversations.create({ participantIds });
  const preview = await showServer({ stack, model }, 3008, { conversationId: group.id });
  const endings = [
    [removed.client, () => stack.client.members.remove(removed.memberId)],
    [excluded.client, () => stack.client.conversations.removeParticipant(group.id, excluded.memberId)],
    [demoted.client, () => stack.client.members.change(demoted.memberId, { role: 'viewer' })],
    [keyed.client, () => stack.client.keys.revoke(keyed.keyId!)],
    [leaver.client(), () => leaver.client().account.signOut()],
  ] as const;

  const staying = await (await enterPreview(stack.client, preview.id)).socket();
  for (const [client, end] of endings) {
    const visit = await enterPreview(client, preview.id);
    const socket = await visit.socket();
    await end();
    expect([401, 403, 404]).toContain((await visit.ask('/')).status);
    // Well before the next periodic check.
    await expect.poll(() => socket.readyState, { ...PATIENCE, timeout: 20_000 }).toBe(socket.CLOSED);
  }
  staying.send('ping');
  expect(String((await once(staying, 'message'))[0])).toBe('pong');
});
