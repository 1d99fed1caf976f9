import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { loadConfig } from '../../core/platform/config.ts';
import { findEngine } from '../../core/sandboxes/backends/docker-engine.ts';
import { createUnframer } from '../../core/sandboxes/backends/docker-relay.ts';
import { chooseBackend } from '../../core/sandboxes/backends/index.ts';
import { takeHostId } from '../../core/sandboxes/host-ids.ts';
import { BASE_IMAGE, testEngine } from '../support/docker-images.ts';
import { openSandboxes } from '../support/sandbox.ts';
import { DOCKER, DOCKER_HOST } from './backends.ts';

const scratch = () => mkdtempSync(join(inject('homesFolder'), 'docker-'));
const configure = (settings: Record<string, string>) => loadConfig({ PERDURE_HOME: scratch(), ...settings });

/** A folder as `docker context create` and `docker context use` leave it. */
function dockerSettings(current: string, contexts: Record<string, string>): string {
  const folder = scratch();
  writeFileSync(join(folder, 'config.json'), JSON.stringify({ currentContext: current }));
  for (const [Name, Host] of Object.entries(contexts)) {
    const meta = join(folder, 'contexts/meta', createHash('sha256').update(Name).digest('hex'));
    mkdirSync(meta, { recursive: true });
    writeFileSync(join(meta, 'meta.json'), JSON.stringify({ Name, Endpoints: { docker: { Host } } }));
  }
  return folder;
}

async function open(settings: Record<string, string> = {}) {
  const sandboxes = await openSandboxes({ ...DOCKER, ...settings });
  onTestFinished(() => sandboxes.close());
  return sandboxes;
}

test('the engine is the one that the docker command would use', () => {
  const [first, second, third] = ['1', '2', '3'].map((name) => `unix://${scratch()}/${name}.sock`) as [
    string,
    string,
    string,
  ];
  const DOCKER_CONFIG = dockerSettings('desktop', { desktop: first, other: second });
  const address = (more = {}) => findEngine(configure({ DOCKER_CONFIG, ...more })).address;
  expect([address(), address({ DOCKER_CONTEXT: 'other' }), address({ DOCKER_HOST: third })]).toEqual([
    first,
    second,
    third,
  ]);
  expect(() => address({ DOCKER_CONTEXT: 'absent' })).toThrow('no Docker context "absent"');
});

test.runIf(process.platform === 'linux')(
  'with no engine, auto takes bubblewrap, unless more was asked for',
  async () => {
    const absent = { DOCKER_HOST: `unix://${scratch()}/absent.sock` };
    expect((await chooseBackend(configure(absent))).name).toBe('bubblewrap');
    for (const asked of [{ PERDURE_SANDBOX: 'docker' }, { PERDURE_SANDBOX_RUNTIME: 'runsc' }] as Record<
      string,
      string
    >[]) {
      const backend = await chooseBackend(configure({ ...absent, ...asked }));
      await expect(backend.prepare(() => {})).rejects.toThrow(/absent.sock does not answer.*Start Docker/);
    }
  },
);

test.runIf(process.platform === 'linux')('auto keeps the back end that the home used last', async () => {
  const config = configure({ DOCKER_HOST: `unix://${scratch()}/absent.sock` });
  const age = (name: string) => utimesSync(join(config.PERDURE_HOME, name), 1, 1);
  const first = await takeHostId(config.PERDURE_HOME, 'bubblewrap');
  age('host-id');
  await takeHostId(config.PERDURE_HOME, 'docker');
  await expect((await chooseBackend(config)).prepare(() => {})).rejects.toThrow('Start Docker');

  age('host-id-docker');
  expect(await takeHostId(config.PERDURE_HOME, 'bubblewrap')).toBe(first);
  expect((await chooseBackend({ ...config, DOCKER_HOST })).name).toBe('bubblewrap');
});

test("Docker's framing is undone wherever the stream is cut", async () => {
  const frames = fc.array(fc.uint8Array({ maxLength: 40 }));
  const undone = fc.property(frames, fc.integer({ min: 1, max: 30 }), (payloads, size) => {
    const stream = Buffer.concat(payloads.flatMap((bytes) => [Buffer.of(1, 0, 0, 0, 0, 0, 0, bytes.length), bytes]));
    const unframe = createUnframer();
    const parts = [];
    for (let at = 0; at < stream.length; at += size) parts.push(...unframe(stream.subarray(at, at + size)));
    expect(Buffer.concat(parts)).toEqual(Buffer.concat(payloads));
  });
  await fc.assert(undone, { seed: 1 });
});

describe.runIf(DOCKER_HOST)('on an engine', () => {
  test('auto takes Docker, found through its context', async () => {
    const DOCKER_CONFIG = dockerSettings('private', { private: DOCKER_HOST });
    expect((await chooseBackend(configure({ DOCKER_CONFIG }))).name).toBe('docker');
  });

  test("a container has the limits and the runtime that were asked for, and nothing of the host's", async () => {
    const sandboxes = await open({ PERDURE_SANDBOX_RUNTIME: 'io.containerd.runc.v2' });
    const { id } = await sandboxes.start({ limits: { memoryMb: 300, cpus: 0.5, processes: 90, diskMb: 1000 } });
    const docker = testEngine(DOCKER_HOST);
    const [listed] = await docker.listContainers({ filters: { label: [`perdure.sandbox=${id}`] } });
    const { HostConfig, Mounts } = await docker.getContainer(listed!.Id).inspect();
    expect(HostConfig).toMatchObject({
      Runtime: 'io.containerd.runc.v2',
      NetworkMode: 'none',
      Memory: 300 * 2 ** 20,
      NanoCpus: 5e8,
      CpuShares: 335,
      PidsLimit: 90,
    });
    expect(Mounts.map(({ Type }) => Type)).toEqual(['volume', 'volume', 'volume', 'volume', 'volume']);
    // All sandboxes share this one.
    expect(Mounts).toContainEqual(expect.objectContaining({ Destination: '/perdure/sets', RW: false }));
  });

  test('an unknown runtime is refused with the known ones', async () => {
    const sandboxes = await open({ PERDURE_SANDBOX_RUNTIME: 'absent' });
    await expect(sandboxes.start()).rejects.toThrow(/no runtime "absent".*runc/);
  });

  test("a workspace's image replaces the default, and a bad one is named", async () => {
    // Not a valid name, so the engine asks no registry for it.
    const sandboxes = await open({ PERDURE_SANDBOX_IMAGE: 'Not An Image' });
    await expect(sandboxes.start()).rejects.toThrow('No sandbox image could be made from Not An Image');
    const sandbox = await sandboxes.start({ image: BASE_IMAGE });
    expect(await sandbox.sh('python -c "import pandas"; echo ready')).toBe('ready\n');
  });

  test("two homes on one engine do not see each other's sandboxes", async () => {
    const [first, second] = [await open(), await open()];
    const sandbox = await first.start({ id: 'same' });
    expect(await second.backend.list()).toEqual([]);
    await second.backend.destroy('same');
    expect(await sandbox.sh('echo alive')).toBe('alive\n');
  });
});
