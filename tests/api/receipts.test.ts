import { expect, vi } from 'vitest';
import { loadConfig } from '../../core/platform/config.ts';
import { Refusal } from '../../core/platform/errors.ts';
import { actOnce } from '../../core/team/receipts.ts';
import { sweepSignIns } from '../../core/team/sweep.ts';
import { test } from '../support/services.ts';

const config = loadConfig({ PERDURE_ENCRYPTION_KEYS: 'a'.repeat(32) });
const counter = () => {
  let acts = 0;
  return async () => ({ secret: `made-${++acts}` });
};

test('requests that race with one key act once, and their answer is not stored in the clear', async ({ db, owner }) => {
  const act = counter();
  const send = () => actOnce({ db, config }, { actor: owner, key: 'race', request: ['fork', 1] }, act);
  expect(await Promise.all([send(), send(), send()])).toEqual(Array(3).fill({ secret: 'made-1' }));
  expect(await send()).toEqual({ secret: 'made-1' });
  expect(JSON.stringify(await db.selectFrom('requestReceipts').selectAll().execute())).not.toContain('made-');
});

test("a key is its sender's own, for one request, for a day", async ({ db, owner }) => {
  const act = counter();
  const send = (actor = owner, request = 'this') => actOnce({ db, config }, { actor, key: 'own', request }, act);
  await send();
  await expect(send(owner, 'another')).rejects.toThrow('already used for a different request');
  expect(await send({ ...owner, memberId: 'mem_other' })).toEqual({ secret: 'made-2' });
  expect(await send({ ...owner, keyId: 'key_weaker' })).toEqual({ secret: 'made-3' });

  await sweepSignIns(db);
  expect(await send()).toEqual({ secret: 'made-1' });
  await db
    .updateTable('requestReceipts')
    .set({ expiresAt: new Date(0) })
    .execute();
  await sweepSignIns(db);
  expect(await send()).toEqual({ secret: 'made-4' });
});

test('a refusal frees the key, and a fault that may have acted does not', async ({ db, owner }) => {
  const act = vi.fn().mockRejectedValueOnce(new Refusal('conflict', 'Not now.')).mockRejectedValue(new Error('Broke.'));
  const send = () => actOnce({ db, config }, { actor: owner, key: 'fails', request: null, patienceMs: 0 }, act);
  await expect(send()).rejects.toThrow('Not now.');
  await expect(send()).rejects.toThrow('Broke.');
  await expect(send()).rejects.toThrow('See whether it took effect');
  expect(act).toHaveBeenCalledTimes(2);
});
