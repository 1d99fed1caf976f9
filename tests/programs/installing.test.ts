import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { describe, expect } from 'vitest';
import { HOST_MACHINE } from '../../core/egress/destination.ts';
import { HAS_CHROMIUM } from '../browser/support.ts';
import { BUBBLEWRAP, DOCKER, DOCKER_HOST } from '../sandbox/backends.ts';
import { serve } from '../support/network.ts';
import { bash, call, say, type MessageReply, type ScriptedModel } from '../support/scripted-model.ts';
import { testWithStack, type Stack } from '../support/stack.ts';

const MAKE_PACKAGES = readFileSync(join(import.meta.dirname, 'make-packages.py'), 'utf8');
const test = testWithStack({ env: BUBBLEWRAP });

/** Serves the packages of make-packages.py, and points the workspace's sandboxes at them and at nothing else. */
async function startChannels(stack: Stack, model: ScriptedModel) {
  const files = new Map<string, Buffer>();
  const { port } = await serve((request, response) => {
    const path = posix.normalize(request.url!);
    if (request.method === 'PUT') void buffer(request).then((body) => files.set(path, body) && response.end());
    else response.writeHead(files.has(path) ? 200 : 404).end(files.get(path));
  });
  const url = `http://${HOST_MACHINE}:${port}`;
  await stack.client.network.set('workspace', { default: 'deny', allow: [`127.0.0.1:${port}`] });
  await stack.client.sandboxes.changeSettings({
    environment: {
      PERDURE_CONDA_CHANNEL: `${url}/conda`,
      PERDURE_APT_SOURCES: `deb [trusted=yes] ${url}/debian ./`,
      PERDURE_CHROMIUM: 'debian',
    },
  });
  async function run(...steps: MessageReply[]) {
    model.replies(...steps, say('done'));
    return (await stack.run('go')).results();
  }
  async function recycle() {
    for (const { id } of await stack.client.sandboxes.list()) await stack.cli(['sandbox', 'recycle', id]);
  }
  await recycle();
  const making = call('write_file', { path: '/tmp/make.py', content: MAKE_PACKAGES });
  expect((await run(making, bash(`python /tmp/make.py ${url} && echo made`)))[1]).toBe('made\n');
  return { files, run, recycle };
}

describe.for([
  { name: 'bubblewrap', on: test, missing: process.platform !== 'linux' },
  { name: 'Docker', on: testWithStack({ env: DOCKER }), missing: !DOCKER_HOST },
])('on $name', ({ on, missing }) => {
  on.skipIf(missing)(
    'programs from conda and Debian are installed without root, and survive a restore',
    async ({ stack, model }) => {
      const { files, run, recycle } = await startChannels(stack, model);
      expect(
        await run(
          bash('install-program greet'),
          bash('install-program --debian show'),
          bash('install-program no-such-program'),
          bash('install-program --debian no-such-program'),
          bash('install-program --search "greet*"'),
        ),
      ).toEqual([
        expect.stringContaining('On PATH: greet.'),
        expect.stringContaining('On PATH: show.'),
        expect.stringMatching(/no-such-program.*does not exist.*Nothing was installed/s),
        expect.stringMatching(/Unable to locate package no-such-program.*Nothing was installed/s),
        expect.stringContaining('greet-words'),
      ]);

      files.clear();
      await recycle();
      const [greeting, maps, removal] = await run(
        bash(`test ! -e /tmp/make.py && greet && python -c 'print("our Python")'`),
        bash('show /proc/self/maps | grep -o "/.*\\.so.*" | sort -u'),
        bash('install-program --remove greet && ! command -v greet'),
      );
      expect(greeting).toBe('from conda\nour Python\n');
      expect(maps).toMatch(/^(\/workspace\/\.perdure\/debian\/.*\n){2,}$/);
      expect(removal).toBe('Removed.\n');
      await recycle();
    },
  );
});

test.runIf(HAS_CHROMIUM)(
  'the browser is installed on first need, and says why if that fails',
  async ({ stack, model }) => {
    const { files, run } = await startChannels(stack, model);
    const open = call('browser_read', { url: '/workspace/page.html' });
    const archive = files.get('/debian/chromium.deb')!;
    files.delete('/debian/chromium.deb');
    expect((await run(bash('echo "<h1>Hello</h1>" > page.html'), open))[1]).toMatch(/installing Chromium failed.*404/s);
    files.set('/debian/chromium.deb', archive);
    expect(await run(open)).toEqual([expect.stringContaining('h1 "Hello"')]);
  },
);
