import { describe, expect } from 'vitest';
import type { z } from 'zod';
import { newId } from '../../core/platform/ids.ts';
import type { CallBinding } from '../../core/sandboxes/call-sandbox.ts';
import type { SandboxToolContext } from '../../core/tools/tool.ts';
import { browserAct, browserRead } from '../../core/web/browser-tools.ts';
import { rigTest } from '../egress/rig.ts';
import { BUBBLEWRAP, sharedSandboxTest } from '../sandbox/backends.ts';
import type { TestSandbox } from '../support/sandbox.ts';
import { HAS_CHROMIUM } from './support.ts';

type Steps = z.input<typeof browserAct.input>['steps'];

const test = sharedSandboxTest(BUBBLEWRAP);

/** The two tools, as one conversation uses them. */
function tabIn(sandbox: TestSandbox) {
  const conversationId = newId('conv');
  const context = (binding?: Partial<CallBinding>) =>
    ({ sandbox: sandbox.call(binding), run: { conversationId }, room: 30_000 }) as SandboxToolContext;
  const read = async (input: z.input<typeof browserRead.input> = {}) =>
    (await browserRead.run(browserRead.input.parse(input), context())).text;
  return {
    read,
    act: async (steps: Steps, { accept, ...binding }: { accept?: boolean; callId?: string } = {}) =>
      (await browserAct.run(browserAct.input.parse({ steps, accept }), context(binding))).text,
    async show(html: string) {
      const path = `/workspace/${conversationId}.html`;
      await sandbox.call().write(path, `<!doctype html><meta charset="utf-8">${html}`);
      return read({ url: path });
    },
  };
}

const click = (target: string) => ({ action: 'click', target }) as const;

describe.runIf(HAS_CHROMIUM)('the browser', () => {
  test('outlines text, tables, frames and shadow trees, and not what is hidden', async ({ shared }) => {
    const page = await tabIn(shared).show(`<title>Prices</title><h1>Fruit</h1><p>Only <b>fresh</b> ones.</p>
      <p hidden>Unseen</p><table><tr><th>Name<th>Price<tr><td>Pear<td>3</table>
      <iframe srcdoc="<button>Framed</button>"></iframe>
      <div><template shadowrootmode="open"><a href="https://shop.example/x">Shadowed</a></template></div>
      <input type="password" aria-label="Password" value="hunter2222"><script>missing()</script>`);
    for (const line of [
      'h1 "Fruit"\nOnly fresh ones.\n',
      'row: Pear | 3',
      'button "Framed" [e1]',
      'link "Shadowed" [e2] https://shop.example/x',
      'A script failed: ReferenceError: missing is not defined',
    ])
      expect(page).toContain(line);
    expect(page).not.toMatch(/Unseen|hunter/);
  });

  test('says why a step failed, and takes none after it', async ({ shared }) => {
    const tab = tabIn(shared);
    await tab.show(`<button>Twin</button><button>Twin</button><button onclick="this.remove()">Once</button>
      <select aria-label="Size"><option>S</select><button onclick="document.title='pressed'">Last</button>`);
    for (const [steps, cause] of [
      [[click('Twin')], '2 elements have that name. In order: e1, e2.'],
      [[click('e99')], 'no such element'],
      [[{ action: 'type', target: 'Size', text: 'XL' }], 'no such option'],
      [[{ action: 'type', target: 'e1', text: 'x' }], 'takes no text'],
      [[{ action: 'press', text: 'Hyper+Q' }], 'no such key'],
      [[{ action: 'back' }], 'no earlier page'],
    ] satisfies [Steps, string][]) {
      const page = await tab.act([...steps, click('Last')]);
      expect(page).toContain(cause);
      expect(page).not.toContain('pressed');
    }
  });

  test('types, presses keys, uploads, downloads, and answers a question only when told to', async ({ shared }) => {
    const tab = tabIn(shared);
    await shared.sh('echo sent > /workspace/note.txt');
    await tab.show(`<output id="o"></output>
      <form onsubmit="o.append('asked ' + q.value + '. '); return false"><input id="q" aria-label="Query" value="old"></form>
      <input type="file" aria-label="File" onchange="files[0].text().then((text) => o.append('got ' + text))">
      <a download="报告 (final).txt" href="data:text/plain,hello">Save</a>
      <button onclick="if (confirm('Sure?')) o.append('erased')">Erase</button>`);
    const page = await tab.act([
      { action: 'type', target: 'Query', text: 'new' },
      { action: 'press', text: 'Enter' },
      { action: 'upload', target: 'File', text: 'note.txt' },
      { action: 'wait', text: 'got sent' },
      click('Save'),
      click('Save'),
      click('Erase'),
    ]);
    expect(page).toContain('asked new. got sent');
    expect(page).toMatch(/Answered no.*Sure\?/);
    expect(page).not.toContain('erased');
    expect(await tab.act([click('Erase')], { accept: true })).toContain('erased');
    await expect
      .poll(() => shared.sh('cd downloads && grep -r "" . | sort'), { timeout: 30_000 })
      .toBe('./报告 (final) (2).txt:hello\n./报告 (final).txt:hello\n');
  });

  test('follows a window that the page opens, and keeps conversations apart', async ({ shared }) => {
    const [one, other] = [tabIn(shared), tabIn(shared)];
    await shared.sh(`echo '<h1>Opened</h1>' > opened.html`);
    await one.show('<a href="opened.html" target="_blank">More</a>');
    await expect(other.read()).rejects.toThrow('No page is open');
    await other.show('<h1>Another</h1>');
    expect(await one.act([click('More')])).toContain('h1 "Opened"');
    expect(await one.act([{ action: 'back' }])).toContain('link "More"');
    expect(await other.read()).toContain('h1 "Another"');
  });

  test('reads a long page in parts', async ({ shared }) => {
    const tab = tabIn(shared);
    const lines = Array.from({ length: 1500 }, (_, index) => `第 ${index} 行`);
    let page = await tab.show(lines.map((line) => `<p>${line}`).join(''));
    const seen = [];
    for (let offset; ; page = await tab.read({ offset: Number(offset) })) {
      seen.push(...page.match(/第 \d+ 行/g)!);
      if (!(offset = /and offset (\d+)/.exec(page)?.[1])) break;
    }
    expect(seen).toEqual(lines);
  });

  test('clicks once for a call that is sent twice', async ({ shared }) => {
    const [tab, callId] = [tabIn(shared), newId('call')];
    await tab.show(`<button onclick="document.title = 'Clicks: ' + (self.n = (self.n ?? 0) + 1)">Pay</button>`);
    await Promise.all([1, 2].map(() => tab.act([click('Pay')], { callId })));
    expect(await tab.read()).toContain('Clicks: 1');
  });

  test('names a port with nothing listening, a missing file and an address that it does not open', async ({
    shared,
  }) => {
    const tab = tabIn(shared);
    await expect(tab.read({ url: 'localhost:8123' })).rejects.toThrow('nothing listens on port 8123');
    await expect(tab.read({ url: '/workspace/none.html' })).rejects.toThrow('no such file');
    await expect(tab.read({ url: 'chrome://settings' })).rejects.toThrow('http or https');
  });

  test('says that it died and why, and starts again', async ({ shared }) => {
    const tab = tabIn(shared);
    await tab.show('<button>Go</button>');
    await shared.sh("kill -9 $(pgrep -of -- '--remote-debugging-pip[e]')");
    await expect(tab.act([click('Go')])).rejects.toThrow(/The browser died: it was killed.*Open its address again/);
    expect(await tab.show('<h1>Back</h1>')).toContain('h1 "Back"');
  });

  rigTest(BUBBLEWRAP)(
    "gives a secret's host its page over HTTPS, and distrusts a wrong certificate",
    async ({ rig }) => {
      const page: Parameters<typeof rig.host>[1] = (_, response) => response.end('Members only');
      await rig.host('private.example', page);
      await rig.host('wrong.example', page, 'other.example');
      await rig.secret('TOKEN', { hosts: ['private.example'] });
      const tab = tabIn(rig.sandbox);
      expect(await tab.read({ url: 'private.example' })).toContain('Members only');
      await expect(tab.read({ url: 'wrong.example' })).rejects.toThrow('certificate of wrong.example is not trusted');
      expect(new Set(rig.network.lookups)).toEqual(new Set(['private.example', 'wrong.example']));
    },
  );
});
