import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { SandboxLost } from '../../core/sandboxes/agent-connection.ts';
import { openSandboxes } from '../support/sandbox.ts';

// The agent is bundled from its own sources, so only the worker's side sees this.
const worker = vi.hoisted(() => {
  // Files share their modules, and these must be loaded anew with the change, and anew without it.
  vi.resetModules();
  return { versionsAhead: 0 };
});
afterAll(() => void vi.resetModules());
vi.mock(import('../../contracts/sandbox-protocol-constants.ts'), async (original) => {
  const real = await original();
  return Object.defineProperty({ ...real }, 'PROTOCOL_VERSION', {
    get: () => real.PROTOCOL_VERSION + worker.versionsAhead,
  });
});

test('a worker replaces an agent of an older protocol, under a new boot id and with its files kept', async () => {
  const sandboxes = await openSandboxes();
  onTestFinished(() => sandboxes.close());
  const sandbox = await sandboxes.start();
  await sandbox.sh('echo kept > unsaved.txt');
  const { bootId } = sandbox.connection;

  worker.versionsAhead = 1;
  await expect(sandbox.reconnect()).rejects.toThrow(SandboxLost);
  expect(await sandboxes.backend.list()).toEqual([{ id: sandbox.id, running: false }]);

  // The next start hands the sandbox the worker's own agent.
  worker.versionsAhead = 0;
  await sandbox.reconnect();
  expect(sandbox.connection.bootId).not.toBe(bootId);
  expect(await sandbox.sh('cat unsaved.txt')).toBe('kept\n');
});
