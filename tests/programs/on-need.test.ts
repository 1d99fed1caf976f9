import { spawn } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect } from 'vitest';
import { isBuilt, setsFolder } from '../../core/sandboxes/on-need/build.ts';
import { fetchSet } from '../../core/sandboxes/on-need/fetch.ts';
import { defineSet, listSets, type ProgramSet } from '../../core/sandboxes/on-need/sets.ts';
import { openThrowaways } from '../../core/sandboxes/throwaway.ts';
import { packageRoot } from '../../launcher/paths.js';
import { onEachBackend } from '../sandbox/backends.ts';

const PROGRAM = '#!/bin/sh\necho "$GREETING, $1"\n';
const LIBRARY = 'mkdir python; echo "WORD = 42" > python/greetings.py';

/** A mirror that holds each download until it is released. What is under /down cannot be reached. */
const downloads: { path: string; release: () => void }[] = [];
const mirror = createServer((request, reply) => {
  if (request.url?.startsWith('/down')) return void reply.destroy();
  const release = (): void => void reply.end(PROGRAM);
  downloads.push({ path: request.url ?? '', release });
  if (!request.url?.includes('held')) release();
});
await once(mirror.listen(0, '127.0.0.1'), 'listening');
const MIRROR = `http://127.0.0.1:${(mirror.address() as AddressInfo).port}`;
afterAll(() => mirror.close().closeAllConnections());

function setOf(name: string, more: object = {}): ProgramSet {
  const from = `${MIRROR}/${name}/${randomUUID()}`;
  const files = [{ from, to: name, sha256: createHash('sha256').update(PROGRAM).digest('hex') }];
  const runs = { finish: `chmod +x ${name}`, programs: [name], environment: { GREETING: 'Hello' } };
  return defineSet(name, { about: 'a greeter', files, ...runs, ...more });
}

const downloadsOf = ({ files }: ProgramSet) => downloads.filter(({ path }) => files[0]?.from.endsWith(path));

onEachBackend((test, settings) => {
  const [shared, resumed, killed] = [setOf('heldshared'), setOf('heldresumed'), setOf('heldkilled')];
  const tampered = setOf('tampered');
  tampered.files[0]!.sha256 = '0'.repeat(64);
  const python = setOf('library', { finish: LIBRARY, programs: [], modules: ['greetings'] });
  const [brief, awaited] = [setOf('brief'), setOf('heldawaited')];
  const offline = setOf('offline', { npm: ['greeter@1.0.0'] });
  // After defineSet, which would let this machine's own registry take its place.
  offline.settings = { NPM_CONFIG_REGISTRY: `${MIRROR}/down`, npm_config_registry: `${MIRROR}/down` };
  const sets = [shared, resumed, killed, tampered, python, brief, awaited, offline];
  beforeAll(() => {
    listSets().push(...sets);
    return () => {
      listSets().splice(-sets.length);
      for (const { version } of sets) {
        for (const path of [version, `.drafts/${version}.lock`])
          rmSync(join(setsFolder(), path), { recursive: true, force: true });
      }
    };
  });

  test('two running sandboxes share one fetch, which is shown, read-only, and free of their timeouts', async ({
    sandbox,
    sandboxes,
  }) => {
    const other = await sandboxes.start();
    const progress: string[] = [];
    const greet = () => sandbox.call().bash('heldshared Ada', 2);
    const first = sandbox.connection.fetching.watch((text) => progress.push(text), greet);
    await expect.poll(() => downloadsOf(shared)).toHaveLength(1);
    const second = other.call().bash('need heldshared; sleep 60', 2);
    // Past both timeouts.
    await sleep(2500);
    downloadsOf(shared)[0]?.release();

    expect(await first).toMatchObject({ ending: 'exited', exitCode: 0, output: 'Hello, Ada\n' });
    expect(progress[0]).toBe('Fetching a greeter (once for this host)');
    expect(progress.at(-1)).toMatch(/^The heldshared programs are ready/);
    expect(await second).toMatchObject({ ending: 'timed_out', output: '' });
    expect(await other.sh('heldshared Bo; touch /perdure/programs/heldshared/x 2>&1; ls -A /workspace')).toMatch(
      /^Hello, Bo\n.*Read-only file system\n$/,
    );
    expect(downloadsOf(shared)).toHaveLength(1);
  });

  test('a command goes on waiting while another worker takes over', async ({ sandbox }) => {
    const call = () => sandbox.call({ callId: 'waits' }).bash('heldresumed Cy');
    call().catch(() => {});
    await expect.poll(() => downloadsOf(resumed)).toHaveLength(1);
    await sandbox.reconnect();
    downloadsOf(resumed)[0]?.release();
    expect((await call()).output).toBe('Hello, Cy\n');
  });

  test('a set that cannot be had fails its command with the cause', async ({ sandbox }) => {
    const { output } = await sandbox.call().bash('tampered; echo $?; tampered 2>/dev/null; need nothing; echo $?');
    expect(output).toMatch(
      /^The tampered programs could not be fetched\. tampered does not match its checksum\.\n.*fetch.*\n1\n/,
    );
    expect(output).toMatch(/There is no set of programs named "nothing"\. The sets are: .*office.*\n1\n$/);
    expect(downloadsOf(tampered)).toHaveLength(1);
  });

  test('a throwaway sandbox, which has no network, gets a set too', async ({ sandboxes }) => {
    const progress: string[] = [];
    const options = { asker: {}, report: (line: string) => progress.push(line) };
    const greeting = await openThrowaways(sandboxes.backend).use(options, (box) =>
      readAll(box.run('brief', ['Di'], { seconds: 30 })),
    );
    expect(greeting).toBe('Hello, Di\n');
    expect(progress).toContain('Fetching a greeter (once for this host)');
  });

  test('an import fetches its set, unless it is a library that looks for what it can do without', async ({
    sandbox,
  }) => {
    const probe =
      'from pandas.compat._optional import import_optional_dependency as find; print(find("greetings", errors="ignore"))';
    expect(await sandbox.sh(`python -c '${probe}'`)).toBe('None\n');
    expect(downloadsOf(python)).toEqual([]);
    expect(await sandbox.sh('python -c "import greetings; print(greetings.WORD)"')).toBe('42\n');
  });

  test('a script imports what it has just installed', async ({ sandbox }) => {
    const script = `
import subprocess, sys, zipfile
with zipfile.ZipFile('fresh-1-py3-none-any.whl', 'w') as wheel:
    wheel.writestr('fresh.py', 'WORD = 7')
    wheel.writestr('fresh-1.dist-info/METADATA', 'Metadata-Version: 2.1\\nName: fresh\\nVersion: 1')
    wheel.writestr('fresh-1.dist-info/WHEEL', 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true')
    wheel.writestr('fresh-1.dist-info/RECORD', '')
try:
    import fresh
except ImportError:
    subprocess.run([sys.executable, '-m', 'pip', 'install', '-q', '--no-index', wheel.filename], check=True)
    import fresh
print(fresh.WORD)`;
    await sandbox.call().write('script.py', script);
    expect(await sandbox.sh('python script.py')).toBe('7\n');
  });

  test("the paths that other agents' skills name lead to the skill and the workspace", async ({ sandbox }) => {
    const { backend, id } = sandbox;
    for (const version of ['1', '2']) {
      await backend.putReadOnly(id, `tool-${version}`, [{ path: 'version', content: Buffer.from(version) }]);
      await backend.aliasReadOnly(id, `tool-${version}`, 'tool');
    }
    await sandbox.sh('mkdir -p /mnt/user-data/outputs && cp /mnt/skills/public/tool/version /mnt/user-data/outputs/');
    const written = await sandbox.call().write('/mnt/user-data/workspace/note', 'x');
    expect(written.path).toBe('/workspace/note');
    expect(await sandbox.sh('cat outputs/version; touch uploads/a; ls /mnt/user-data/uploads/')).toBe('2a\n');
  });

  // The rest does not depend on the back end, since on Linux the host builds the sets for both.
  if (settings.PERDURE_SANDBOX !== 'bubblewrap') return;

  test("a skill's own timeout on a program does not run out during the fetch", async ({ sandbox }) => {
    const content = Buffer.from("import subprocess; subprocess.run(['heldawaited', 'Eve'], timeout=2)");
    await sandbox.backend.putReadOnly(sandbox.id, 'hasty-1', [{ path: 'run.py', content }]);
    const output = sandbox.sh('python /perdure/skills/hasty-1/run.py');
    await expect.poll(() => downloadsOf(awaited)).toHaveLength(1);
    // Past that timeout.
    await sleep(2100);
    downloadsOf(awaited)[0]?.release();
    expect(await output).toBe('Hello, Eve\n');
  });

  test('a worker that is killed while it fetches leaves nothing that passes for the set', async ({ sandboxes }) => {
    const build = `await (await import('./core/sandboxes/on-need/build.ts')).buildOnHost(${JSON.stringify(killed)}, () => {})`;
    const worker = spawn(process.execPath, ['--input-type=module', '--eval', build], { cwd: packageRoot });
    await expect.poll(() => downloadsOf(killed)).toHaveLength(1);
    worker.kill('SIGKILL');
    expect(isBuilt(killed)).toBe(false);

    const again = fetchSet(sandboxes.backend, killed, () => {});
    await expect.poll(() => downloadsOf(killed)).toHaveLength(2);
    downloadsOf(killed)[1]?.release();
    await again;
    expect(readdirSync(join(setsFolder(), killed.version))).toEqual(['heldkilled']);
    expect(readdirSync(join(setsFolder(), '.drafts'))).not.toContain(killed.version);
  });

  test('with no network, the script that wanted a set is told so, and what to do', async ({ sandbox }) => {
    const { output, exitCode } = await sandbox.call().bash(`node -e 'require("greeter")'`);
    expect(exitCode).toBe(1);
    expect(output).toMatch(/offline programs could not be fetched.*ECONNRESET.*perdure programs fetch/s);
  });
});
