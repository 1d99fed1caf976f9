import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { openThrowaways } from '../../core/sandboxes/throwaway.ts';
import { openSandboxes } from '../support/sandbox.ts';

test('a throwaway sandbox takes a file, runs programs on it, and is gone afterwards', async () => {
  const sandboxes = await openSandboxes();
  onTestFinished(() => sandboxes.close());
  const { use, reap } = openThrowaways(sandboxes.backend);
  const ids = async () => (await sandboxes.backend.list()).map(({ id }) => id);
  const [content, limit] = [randomBytes(3_000_000), { seconds: 60 }];

  await use({ asker: {} }, async (box) => {
    await reap(await ids());
    const sh = (script: string, seconds = 60) => text(box.run('sh', ['-c', script], { seconds }));
    const path = await box.put('a b.bin', Readable.from([content]));
    expect((await buffer(box.run('cat', [path], limit))).equals(content)).toBe(true);
    expect(await sh('cat; echo no input')).toBe('no input\n');
    await expect(sh('echo It is damaged. >&2; exit 1')).rejects.toThrow(/^It is damaged\.$/);
    await expect(sh('exit 3')).rejects.toThrow('exit code 3');
    await expect(sh('sleep 60', 0.1)).rejects.toThrow('after 0.1 s without progress');
  });
  expect(await ids()).toEqual([]);

  const kept = await sandboxes.start();
  await sandboxes.start({ id: 'once_left' });
  await reap(await ids());
  expect(await ids()).toEqual([kept.id]);
});
