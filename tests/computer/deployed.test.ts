import { once } from 'node:events';
import { connect as connectHttp2 } from 'node:http2';
import { connect, type AddressInfo } from 'node:net';
import { connect as connectTls, createServer } from 'node:tls';
import { afterAll, expect, onTestFinished } from 'vitest';
import { createAuthority, openAuthority } from '../../core/egress/proxy/authority.ts';
import { loadConfig } from '../../core/platform/config.ts';
import { chooseBackend } from '../../core/sandboxes/backends/index.ts';
import { LINK_TLS, linkKey } from '../../core/sandboxes/link/protocol.ts';
import { button, pathOf } from '../console/support.ts';
import { testWithBrowser } from '../support/browser.ts';
import { PATIENCE } from '../support/computer.ts';
import { createInstallation } from '../support/installation.ts';
import { PASSWORD, signUp } from '../support/visitor.ts';
import { showServer } from './support.ts';

/** Ends TLS, and gives each new connection to the next API process. */
const replicas: number[] = [];
/** The statuses of requests marked `?probe`, which the browser hides from the page that made them. */
const probed: string[] = [];
const certificate = await openAuthority(await createAuthority()).issue('localhost');
const proxy = createServer(certificate, (browser) => {
  replicas.push(replicas.shift()!);
  const api = connect(replicas[0]!, '127.0.0.1');
  browser.on('data', (sent: Buffer) => {
    if (sent.includes('?probe HTTP')) api.once('data', (answer) => probed.push(String(answer).split(' ')[1]!));
  });
  browser
    .on('error', () => api.destroy())
    .pipe(api.on('error', () => browser.destroy()))
    .pipe(browser);
});
await once(proxy.listen(0, '127.0.0.1'), 'listening');
afterAll(() => void proxy.close());
const { port } = proxy.address() as AddressInfo;

// The hard case: one site for both, so that SameSite protects nothing.
const CONSOLE = `https://agent.team.localhost:${port}`;
const test = testWithBrowser({
  env: { PERDURE_PUBLIC_URL: CONSOLE, PERDURE_PREVIEW_URL: `https://*.previews.team.localhost:${port}` },
});

test('behind a proxy, a second API process serves the preview and the terminal of a sandbox on a second host', async ({
  stack,
  model,
  openPage,
}) => {
  const { PERDURE_HOME: _home, ...settings } = stack.env;
  const host = createInstallation({
    ...settings,
    ...stack.connections,
    PERDURE_PORT: '0',
    PERDURE_WORKER_HOST: 'localhost',
  });
  const backend = await chooseBackend(loadConfig(host.env));
  onTestFinished(async () => {
    for (const { id } of await backend.list()) await backend.destroy(id);
    await host.dispose();
  });
  const [worker, api] = [host.spawnCli(['worker']), host.spawnCli(['api'])];
  await worker.untilLine('The worker is ready');
  replicas.push(Number(/127\.0\.0\.1:(\d+)/.exec(await api.untilLine('listening at http://127.0.0.1'))![1]));

  const person = await signUp(stack.url, stack.client, { role: 'admin' });
  const as = person.client();
  // With the installation's own worker down, the other one is sure to take the sandbox.
  stack.freeze('supervisor');
  await stack.kill('worker');
  const neighbour = await showServer({ stack, model }, 3001, { as }).finally(() => stack.thaw('supervisor'));
  await stack.untilHealthy();
  expect(await backend.list()).toMatchObject([{ id: neighbour.sandboxId }]);

  const page = await openPage({ token: null, baseURL: CONSOLE, ignoreHTTPSErrors: true });
  await page.goto(pathOf(neighbour));
  await page.getByLabel('Email').fill(person.email);
  await page.getByLabel('Password').fill(PASSWORD);
  await button(page, 'Sign in').click();
  await page.getByRole('button', { name: /Port 3001/ }).click();
  await page.frameLocator('iframe').getByText('Port 3001').waitFor();
  await button(page, 'Terminal').click();
  await button(page, 'Open a terminal').click();
  await page.getByRole('group', { name: 'Terminal', exact: true }).getByText('$', { exact: true }).waitFor();
  await page.keyboard.type('echo $((6 * 7))th\n');
  await page.getByText('42th').waitFor();

  // From here on, through both.
  replicas.push(Number(new URL(stack.url).port));
  const frame = () => page.frames().find((each) => each.url().includes('//prv-'))!;
  const other = new URL(frame().url()).origin;
  await button(page, 'Preview').click();
  await showServer({ stack, model }, 3002, { as, conversationId: neighbour.conversationId });
  await page.frameLocator('iframe').getByText('Port 3002').waitFor();

  const session = (await page.context().cookies(CONSOLE)).find(({ name }) => name.includes('session'))!;
  const tries = await frame().evaluate(`(async () => {
    const read = (url, mode) => fetch(url, { credentials: 'include', mode }).then((answer) => answer.text(), () => '');
    const socket = (url) => new Promise((resolve) =>
      Object.assign(new WebSocket(url.replace('http', 'ws')), { onopen: () => resolve('open'), onerror: () => resolve('refused') }));
    document.cookie = '${session.name}=planted; Domain=team.localhost; Path=/; Secure';
    return [
      document.cookie,
      await read('${CONSOLE}/api/v1/me?probe', 'no-cors'),
      await read('${other}/?probe', 'cors'),
      await socket('${CONSOLE}/api/v1/terminals/${(await as.terminals.list(neighbour.sandboxId))[0]!.id}/socket'),
      await socket('${other}'),
      await socket(location.origin),
    ];
  })()`);
  expect(tries).toEqual(['', '', '', 'refused', 'refused', 'open']);
  await expect.poll(() => probed, PATIENCE).toEqual(['403', '403']);
}, 300_000);

test("a worker answers only those who have the installation's key", async ({ stack }) => {
  const { id, linkHost, linkPort } = await stack.db
    .selectFrom('hosts')
    .selectAll()
    .where('linkHost', '=', '127.0.0.1')
    .executeTakeFirstOrThrow();
  async function knock(keys: string) {
    const psk = linkKey({ PERDURE_ENCRYPTION_KEYS: keys }, id);
    const socket = connectTls({
      ...LINK_TLS,
      host: linkHost!,
      port: linkPort!,
      pskCallback: () => ({ identity: id, psk }),
    });
    const session = connectHttp2('https://worker', { createConnection: () => socket });
    return once(session, 'remoteSettings')
      .then(
        () => 'answered',
        () => 'refused',
      )
      .finally(() => session.destroy());
  }
  expect([await knock(stack.connections.PERDURE_ENCRYPTION_KEYS!), await knock('x'.repeat(32))]).toEqual([
    'answered',
    'refused',
  ]);
});
