import * as fc from 'fast-check';
import { expect } from 'vitest';
import { RunTrigger } from '../../contracts/runs.ts';
import { admitBacklog } from '../../core/runs/backlog.ts';
import { chooseNext, hasPlaceFor, type Asker, type Places } from '../../core/runs/places.ts';
import { test } from '../support/services.ts';
import { addMember } from '../support/team.ts';
import { startStored } from './support.ts';

const SEEDED = { seed: 19, numRuns: 200 };
const many = (count: number, memberId: string, trigger: RunTrigger = 'cli'): Asker[] =>
  Array.from({ length: count }, () => ({ memberId, trigger }));

/** Each starts at once if it can, as when it is sent. */
function arrive(places: Places, runs: Asker[]) {
  return runs.filter((run) => hasPlaceFor(places, run) && places.taken.push(run)).length;
}

test('of 100 places, a flood gets 80, and others start beside it from anywhere', () => {
  const places = { limit: 100, isShared: true, taken: [] };
  expect(arrive(places, many(120, 'ada'))).toBe(80);
  for (const trigger of RunTrigger.options) expect(hasPlaceFor(places, { memberId: 'bo', trigger })).toBe(true);
  expect(hasPlaceFor(places, { memberId: 'ada', trigger: 'console' })).toBe(true);
  expect(arrive(places, many(120, 'bo'))).toBe(16);
  expect(arrive(places, many(1, 'cy'))).toBe(1);
});

test("whatever one member sends, another's chat starts at once, and the limit holds", async () => {
  const floods = fc.array(fc.tuple(fc.integer({ min: 1, max: 260 }), fc.constantFrom(...RunTrigger.options)));
  await fc.assert(
    fc.property(fc.integer({ min: 2, max: 250 }), floods, (limit, sent) => {
      const places = { limit, isShared: true, taken: [] };
      for (const [count, trigger] of sent) arrive(places, many(count, 'ada', trigger));
      expect(arrive(places, many(1, 'bo', 'console'))).toBe(1);
      expect(places.taken.length).toBeLessThanOrEqual(limit);
    }),
    SEEDED,
  );
});

test('members who all want more come to hold equal shares, whoever came first', () => {
  const members = ['ada', 'bo', 'cy'];
  const places: Places = { limit: 100, isShared: true, taken: [] };
  arrive(places, many(120, 'ada'));
  for (let ended = 0; ended < 200; ended++) {
    places.taken.shift();
    const waiting = members.flatMap((member) => many(10, member));
    places.taken.push(...chooseNext(places, waiting, 10));
  }
  const held = members.map((member) => places.taken.filter(({ memberId }) => memberId === member).length);
  expect(Math.min(...held)).toBeGreaterThanOrEqual(30);
  expect(Math.max(...held) - Math.min(...held)).toBeLessThanOrEqual(1);
});

test("while another member chats, a flood's runs start one by one, and a newcomer's at once", async ({ db, owner }) => {
  const count = async (status: 'queued' | 'running') =>
    (await db.selectFrom('runs').select('id').where('status', '=', status).execute()).length;
  for (let sent = 0; sent < 12; sent++) await startStored(db, owner);
  expect(await count('queued')).toBe(0);

  await startStored(db, await addMember({ db }));
  for (let sent = 0; sent < 5; sent++) await startStored(db, owner);
  await startStored(db, await addMember({ db }));
  expect([await count('running'), await count('queued')]).toEqual([14, 5]);
  const backlog = admitBacklog({ db, outbox: { flush() {}, async sweep() {} } });
  await backlog.run();
  expect(await count('queued')).toBe(4);
  await expect.poll(() => backlog.run().then(() => count('queued'))).toBe(3);
});
