import { Readable } from 'node:stream';
import { expect } from 'vitest';
import { RESULT_BYTES } from '../../contracts/sandbox-protocol-constants.ts';
import { bash } from '../../core/sandbox-tools/bash.ts';
import { killCall, placeFile } from '../../core/sandboxes/call-sandbox.ts';
import type { TestSandbox } from '../support/sandbox.ts';
import { onEachBackend } from './backends.ts';

const SLEEPERS = "pgrep -c -x -f 'sleep 500' || true";
const FAMILY = '(sleep 500; touch x) & setsid sleep 500 & timeout 600 sleep 500 & echo begun; sleep 500; touch x';

/** Resolves once the command has printed something. */
async function begin(sandbox: TestSandbox, command: string, callId: string, signal = new AbortController().signal) {
  const printed = Promise.withResolvers<string>();
  const result = sandbox.call({ callId, signal, onOutput: printed.resolve }).bash(command);
  return { first: await Promise.race([printed.promise, result]), result };
}

async function agentPeakMb(sandbox: TestSandbox): Promise<number> {
  return Number(await sandbox.sh("grep VmHWM /proc/$PPID/status | tr -dc '0-9'")) / 1000;
}

onEachBackend((test) => {
  test('a command gives its output in order, and its exit code', async ({ sandbox }) => {
    expect(await sandbox.use(bash, { command: 'whoami; pwd >&2; echo 三 > /dev/stderr; printf end; exit 3' })).toEqual({
      text: 'sandbox\n/workspace\n三\nend\n[Exit code 3]',
      view: { kind: 'command', ending: 'exited', exitCode: 3 },
      failed: true,
    });
  });

  test("a command may be long, and sees the workspace's variables", async ({ sandbox }) => {
    const { output } = await sandbox
      .call({ environment: { TEAM: 'a b' } })
      .bash(`: ${'x'.repeat(500_000)}; echo "$TEAM"`);
    expect(output).toBe('a b\n');
  });

  test('a call returns when its shell does, and a server that it started lives on', async ({ sandbox }) => {
    await sandbox.sh('echo served > page; python -m http.server -b 127.0.0.1 8123 &');
    const fetchPage = () => sandbox.sh("curl -s --noproxy '*' 127.0.0.1:8123/page || true");
    await expect.poll(fetchPage).toBe('served\n');
    // It has logged a request to the finished call's output by now.
    expect(await fetchPage()).toBe('served\n');
    await sandbox.sh('pkill -f http.server');
  });

  test('input is closed, and nothing waits in a pager or an editor', async ({ sandbox }) => {
    expect(await sandbox.sh('read x; echo "read $?"; cat; python; node')).toBe('read 1\n');
    const git = 'git init -q; git commit -q --allow-empty -m first; git commit -q --amend --allow-empty; git -p log';
    expect(await sandbox.sh(git)).toContain('first');
  });

  test('a time-out ends every process of the command, and no other', async ({ sandbox }) => {
    const bystander = await sandbox.sh('sleep 400 & printf $!');
    const { text, failed } = await sandbox.use(bash, { command: FAMILY, timeout_seconds: 1 });
    expect({ text, failed }).toEqual({ text: expect.stringContaining('timed out after 1 s'), failed: true });
    await expect.poll(() => sandbox.sh(SLEEPERS)).toBe('0\n');
    expect(await sandbox.sh(`ls; kill ${bystander}`)).toBe('');
  });

  test('stopping ends every process of the command', async ({ sandbox }) => {
    const { first, result } = await begin(sandbox, `trap '' TERM INT HUP; ${FAMILY}`, 'stopped');
    expect(first).toBe('begun\n');
    await killCall(sandbox.connection, 'stopped');
    expect(await result).toMatchObject({ ending: 'stopped', output: 'begun\n' });
    await expect.poll(() => sandbox.sh(SLEEPERS)).toBe('0\n');
    expect(await sandbox.sh('ls')).toBe('');
  });

  test('a call that was stopped before it arrived never starts', async ({ sandbox }) => {
    await killCall(sandbox.connection, 'late');
    expect(await sandbox.call({ callId: 'late' }).bash('touch x')).toMatchObject({ ending: 'stopped' });
    expect(await sandbox.sh('ls')).toBe('');
  });

  test('a command outlives the connection, and asking again attaches to it', async ({ sandbox }) => {
    const command = 'echo ran | tee -a log; until [ -e go ]; do sleep 0.05; done; echo done';
    const { bootId } = sandbox.connection;
    const lost = (await begin(sandbox, command, 'attached')).result.catch((error: Error) => error.name);
    await sandbox.reconnect();
    expect([await lost, sandbox.connection.bootId]).toEqual(['SandboxLost', bootId]);
    const again = await begin(sandbox, command, 'attached');
    await sandbox.sh('touch go');
    expect([again.first, (await again.result).output]).toEqual(['ran\n', 'ran\ndone\n']);
    expect((await sandbox.call({ callId: 'attached' }).bash(command)).output).toBe('ran\ndone\n');
    expect(await sandbox.sh('cat log')).toBe('ran\n');
  });

  test('endless output takes bounded memory, and little of it is sent', async ({ sandbox }) => {
    let streamed = 0;
    const result = await sandbox.call({ onOutput: (text) => (streamed += text.length) }).bash('yes', 2);
    expect(result.ending).toBe('timed_out');
    expect(result.output).toMatch(/^(y\n)+\n\[\d+ of \d+ bytes of output left out here/);
    expect(streamed).toBeLessThan(300_000);
    expect(await agentPeakMb(sandbox)).toBeLessThan(200);
  });

  test('of a 150 MB line the model gets the head and the tail, and a file holds more', async ({ sandbox }) => {
    const output = await sandbox.sh("printf head; head -c 150000000 /dev/zero | tr '\\0' x; printf tail");
    expect(output.length).toBeLessThanOrEqual(RESULT_BYTES);
    const [, path] = /^headx+\n\[.* of 150000008 bytes .* are in (\S+)]\nx+tail$/.exec(output) ?? [];
    expect(await sandbox.sh(`head -c 5 ${path}; wc -c < ${path}`)).toBe('headx50000000\n');
    expect(await agentPeakMb(sandbox)).toBeLessThan(200);
  });

  test('NUL bytes and invalid UTF-8 become storable, and no cut halves an emoji', async ({ sandbox }) => {
    expect(await sandbox.sh("printf 'a\\0b\\xffc\\xf0\\x9f'")).toBe('a\uFFFDb\uFFFDc\uFFFD');
    expect(await sandbox.sh(`python -c "print('a' + '🙂' * 50000)"`)).toMatch(/^a🙂+\n\[.*\]\n🙂+\n$/u);
    let streamed = '';
    await sandbox
      .call({ onOutput: (text) => (streamed += text) })
      .bash("printf '\\xf0\\x9f'; sleep 0.1; printf '\\x99\\x82'");
    expect(streamed).toBe('🙂');
    await expect(sandbox.sh('echo \0')).rejects.toThrow('cannot hold a NUL');
  });

  test('uploads keep their names, replace nothing and stay in their folder', async ({ sandbox }) => {
    const place = async (key: string, name: string) =>
      (await placeFile(sandbox.connection, { key, name, body: Readable.from([Buffer.from(key)]) })).path;
    const paths = [
      await place('1', '报告 (final).pdf'),
      await place('2', '报告 (final).pdf'),
      await place('3', '../x'),
    ];
    expect(paths).toEqual(
      ['报告 (final).pdf', '报告 (final) (2).pdf', 'x'].map((name) => `/workspace/uploads/${name}`),
    );
    expect(await place('1', '报告 (final).pdf')).toBe(paths[0]);
    await expect(place('4', 'folder/')).rejects.toThrow('as an uncompressed tar');
    expect(await sandbox.sh(`cat '${paths.join("' '")}'; find . -type f | wc -l`)).toBe('1233\n');
  });

  test('matplotlib draws Chinese, regular and bold, without a warning', async ({ sandbox }) => {
    const chart = `
import matplotlib.pyplot as plt
from matplotlib.font_manager import findfont, get_font
plt.bar(['华东', '華北'], [1, -2])
plt.title('销售额 Sales', weight='bold')
plt.savefig('chart.png')
print(get_font(findfont('Noto Sans CJK SC')).get_sfnt_table('OS/2')['usWeightClass'])`;
    await sandbox.call().write('chart.py', chart);
    // A missing glyph would be a warning too.
    const output = await sandbox.sh('python chart.py && test -s chart.png');
    expect(output.replace(/Matplotlib is building the font cache.*\n/, '')).toBe('400\n');
  });
});
