import { execFile } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { readLiveProcess } from '../../launcher/processes.js';
import { testWithBrowser } from '../support/browser.ts';
import { say } from '../support/scripted-model.ts';
import { addMember } from '../support/team.ts';

const test = testWithBrowser({ own: true });
const NOBODY = 65_534;

test('only operators reach the Temporal UI, and its link leads back to the console', async ({
  stack,
  model,
  page,
  openPage,
}) => {
  model.replies(say('done'));
  const { runId } = await stack.run('go');
  const { temporalUrl } = await stack.client.runs.get(runId);
  const { pathname } = new URL(temporalUrl!);
  expect(temporalUrl).toBe(`${stack.url}/temporal/namespaces/default/workflows/${runId}`);

  const stranger = await openPage({ token: null });
  await stranger.goto(temporalUrl!);
  expect(stranger.url()).toBe(`${stack.url}/sign-in?next=${encodeURIComponent(pathname)}`);
  await expect(stranger.goto(stack.connections.PERDURE_TEMPORAL_UI_UPSTREAM!)).rejects.toThrow('ERR_UNSAFE_PORT');
  const headers = { authorization: `Bearer ${(await addMember(stack, 'owner')).key}` };
  for (const path of [pathname, '/temporal/render?content=a']) {
    const answers = [await fetch(stack.url + path), await fetch(stack.url + path, { headers })];
    expect(answers.map(({ status }) => status)).toEqual([401, 403]);
  }

  await page.goto(temporalUrl!);
  await page.getByRole('tab', { name: 'User Metadata' }).click();
  const link = () => page.frames().map((frame) => frame.getByRole('link', { name: 'Open in the console' }));
  const shown = async () => (await Promise.all(link().map((one) => one.count().catch(() => 0)))).indexOf(1);
  await expect.poll(shown, { timeout: 30_000 }).toBeGreaterThan(0);
  const opened = page.context().waitForEvent('page');
  await link()[await shown()]!.click();
  await (await opened).waitForURL(`${stack.url}/runs/${runId}`);
});

test.skipIf(process.platform !== 'linux' || process.getuid?.() !== 0)(
  "Temporal's ports are closed to the machine's other users, also once its relay has been killed",
  async ({ stack, model }) => {
    const addresses = [stack.temporalAddress, new URL(stack.connections.PERDURE_TEMPORAL_UI_UPSTREAM!).host];
    /** Whether anything at all is said back. */
    async function answers(address: string, uid: number) {
      const script = `exec 3<>/dev/tcp/${address.replace(':', '/')}; printf 'GET / HTTP/1.0\\r\\n\\r\\n%40s' >&3; head -c 1 <&3 | wc -c`;
      const asked = promisify(execFile)('bash', ['--norc', '-c', script], { uid, gid: uid, cwd: '/' });
      return (await asked.catch(() => ({ stdout: '0' }))).stdout.trim() === '1';
    }
    const tryAll = (uid: number) => Promise.all(addresses.map((address) => answers(address, uid)));
    expect([await tryAll(0), await tryAll(NOBODY)]).toEqual([
      [true, true],
      [false, false],
    ]);
    // Its other ports have no relay.
    const before = stack.pids();
    expect(readFileSync(`/proc/${before.temporal}/comm`, 'utf8')).toBe('temporal\n');
    expect(readlinkSync(`/proc/${before.temporal}/ns/net`)).not.toBe(readlinkSync('/proc/self/ns/net'));

    process.kill(readLiveProcess(join(stack.home, 'run/temporal-relay.process'))!.pid, 'SIGKILL');
    await expect.poll(() => stack.pids().temporal, { timeout: 60_000 }).not.toBe(before.temporal);
    await stack.untilHealthy();
    model.replies(say('done'));
    await stack.run('go');
    expect([stack.pids().api, await tryAll(NOBODY)]).toEqual([before.api, [false, false]]);
  },
);
