import { text } from 'node:stream/consumers';
import { describe, expect } from 'vitest';
import { HOST_MACHINE } from '../../core/egress/destination.ts';
import { serve } from '../support/network.ts';
import { bash, call, say } from '../support/scripted-model.ts';
import { test, type Stack } from '../support/stack.ts';
import { FORM, HAS_CHROMIUM } from './support.ts';

const REMEMBERING = `<!doctype html><body><script type="module">
  const seen = 'cookies: ' + document.cookie + '; stored: ' + localStorage.note;
  if (location.search) { document.cookie = 'session=abc'; localStorage.note = 'kept'; }
  let database = 'old';
  Object.assign(indexedDB.open('notes'), {
    onupgradeneeded: () => (database = 'new'),
    onsuccess: () => (document.body.textContent = seen + '; database: ' + database),
  });
</script>`;
const UNTIL_SHOWN = call('browser_act', { steps: [{ action: 'wait', text: 'database:' }] });

async function startSite(stack: Stack) {
  const bookings: object[] = [];
  const { port } = await serve((request, response) => {
    if (request.url === '/cities') return response.end('["Oslo","上海"]');
    if (request.url !== '/book')
      return response.setHeader('content-type', 'text/html').end(request.url === '/' ? FORM : REMEMBERING);
    return void text(request).then((body) => {
      response.end(`Booking ${bookings.push(Object.fromEntries(new URLSearchParams(body)))} is confirmed`);
    });
  });
  await stack.client.network.set('workspace', { default: 'deny', allow: [`127.0.0.1:${port}`] });
  return { url: `http://${HOST_MACHINE}:${port}`, bookings };
}

describe.runIf(HAS_CHROMIUM)("the agent's browser", () => {
  test('fills in a form that a script draws, and asks no other host', async ({ stack, model }) => {
    const site = await startSite(stack);
    const steps = [
      { action: 'type', target: 'e1', text: 'Zoë 李' },
      { action: 'type', target: 'City', text: '上海' },
      { action: 'type', target: 'Day', text: '2030-02-01' },
      { action: 'click', target: 'Breakfast' },
      { action: 'click', target: 'Book' },
    ];
    model.replies(
      call('browser_read', { url: site.url }),
      call('browser_act', { steps }),
      call('browser_read', { screenshot: true }),
      say('Booked'),
    );
    const run = await stack.run('Book a room');
    expect(run.results()[0]).toContain('textbox "Name" [e1] required');
    expect(run.results()[1]).toContain('Booking 1 is confirmed');
    expect(site.bookings).toEqual([{ name: 'Zoë 李', city: '上海', day: '2030-02-01', breakfast: 'on' }]);

    const [first, , last] = run.all('tool.completed').map(({ message }) => message.id);
    const picture = Buffer.from(await (await stack.client.files.downloadScreenshot(last!)).arrayBuffer());
    expect(picture.toString('hex', 0, 2)).toBe('ffd8');
    expect(JSON.stringify(model.requests.at(-1))).toContain(picture.toString('base64'));
    await expect(stack.client.files.downloadScreenshot(first!)).rejects.toThrow('screenshot');
    expect((await stack.client.audit.list({ action: 'network.refused' })).items).toEqual([]);
  });

  test('keeps cookies and stored data through a restore', async ({ stack, model }) => {
    const site = await startSite(stack);
    model.replies(
      bash('touch /tmp/before'),
      call('browser_read', { url: `${site.url}/me?sign-in` }),
      UNTIL_SHOWN,
      say('done'),
    );
    const run = await stack.run('Sign in');
    expect(run.results()[2]).toContain('cookies: ; stored: undefined; database: new');
    const { sandboxId } = await stack.client.conversations.get(run.conversationId);
    const { toSnapshotId } = await stack.client.runs.changes(run.runId);
    await stack.client.sandboxes.operate(sandboxId, { kind: 'restore', snapshotId: toSnapshotId! });
    expect((await stack.cli(['sandbox', 'recycle', sandboxId])).exitCode).toBe(0);

    model.replies(
      bash('test -e /tmp/before || echo new'),
      call('browser_read', { url: `${site.url}/me` }),
      UNTIL_SHOWN,
      say('done'),
    );
    expect((await stack.run('Look')).results()).toEqual([
      'new\n',
      expect.any(String),
      expect.stringContaining('cookies: session=abc; stored: kept; database: old'),
    ]);
  });

  test('lets go of a page that does not answer when the run is stopped', async ({ stack, model }) => {
    const silent = await serve(() => {});
    await stack.client.network.set('workspace', { default: 'deny', allow: [`127.0.0.1:${silent.port}`] });
    model.replies(call('browser_read', { url: `http://${HOST_MACHINE}:${silent.port}` }));
    const run = await stack.start('Look');
    await expect.poll(() => silent.requests.length, { timeout: 90_000 }).toBe(1);
    await stack.client.runs.stop(run.runId);
    await run.until('run.stopped');
    await expect.poll(() => silent.requests[0]?.socket.destroyed).toBe(true);
  });

  test('is under the network rules', async ({ stack, model }) => {
    const other = await serve((_, response) => response.end('private'));
    await startSite(stack);
    const open = (scheme: string) => call('browser_read', { url: `${scheme}://${HOST_MACHINE}:${other.port}` });
    model.replies(open('http'), open('https'), say('done'));
    const refused = expect.stringContaining('is denied: it is at a loopback address');
    expect((await stack.run('Look')).results()).toEqual([refused, refused]);
    expect(other.requests).toEqual([]);
  });
});
