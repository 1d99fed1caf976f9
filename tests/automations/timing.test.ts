import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Timing, type TimingInput } from '../../contracts/schedules.ts';
import { firstTime, latestTimes, listTimes, nextTime } from '../../core/automations/timing.ts';

const BERLIN = 'Europe/Berlin';
const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

function times(input: TimingInput, from: string, count: number): string[] {
  const timing = Timing.parse(input);
  return listTimes(timing, firstTime(timing, new Date(from)), count).map((time) => time.toISOString().slice(5, 16));
}

test('daily at 02:30 fires once on the day of each clock change', () => {
  const daily = { cron: '30 2 * * *', timezone: BERLIN };
  expect(times(daily, '2031-03-28T12:00Z', 3)).toEqual(['03-29T01:30', '03-30T01:30', '03-31T00:30']);
  expect(times(daily, '2031-10-24T12:00Z', 3)).toEqual(['10-25T00:30', '10-26T00:30', '10-27T01:30']);
});

test('asked in the hour after a clock change, it neither loses that day nor repeats it', () => {
  const daily = { cron: '30 2 * * *', timezone: BERLIN };
  expect(times(daily, '2031-03-30T01:10Z', 1)).toEqual(['03-30T01:30']);
  expect(times(daily, '2031-10-26T01:10Z', 1)).toEqual(['10-27T01:30']);
});

test('an hourly line keeps its pace through both changes, and two times that meet fire once', () => {
  const hourly = { cron: '30 * * * *', timezone: BERLIN };
  expect(times(hourly, '2031-10-26T00:00Z', 3)).toEqual(['10-26T00:30', '10-26T01:30', '10-26T02:30']);
  expect(times(hourly, '2031-03-30T00:00Z', 3)).toEqual(['03-30T00:30', '03-30T01:30', '03-30T02:30']);
  expect(times({ cron: '30 2,3 * * *', timezone: BERLIN }, '2031-03-30T00:00Z', 2)).toEqual([
    '03-30T01:30',
    '03-31T00:30',
  ]);
});

test.for<[string, string[]]>([
  ['0 9 1 * 1', ['03-31T09:00', '04-01T09:00', '04-07T09:00']],
  ['0 9 * * MON-FRI', ['03-28T09:00', '03-31T09:00', '04-01T09:00']],
  ['0 9 * * 7', ['03-30T09:00', '04-06T09:00', '04-13T09:00']],
  ['0 9 L * *', ['03-31T09:00', '04-30T09:00', '05-31T09:00']],
  ['0 9 * * 1#2', ['04-14T09:00', '05-12T09:00', '06-09T09:00']],
  ['@monthly', ['04-01T00:00', '05-01T00:00', '06-01T00:00']],
])("%s has cron's meaning", ([cron, expected]) => {
  expect(times({ cron }, '2031-03-28T00:00Z', 3)).toEqual(expected);
});

test('one time is read in its zone, unless it has an offset', () => {
  expect(times({ at: '2031-07-01 09:00', timezone: BERLIN }, '2031-01-01', 3)).toEqual(['07-01T07:00']);
  expect(times({ at: '2031-07-01T09:00:00+08:00', timezone: BERLIN }, '2031-01-01', 3)).toEqual(['07-01T01:00']);
});

test.for<[TimingInput, RegExp]>([
  [{ cron: '0 9 * *' }, /has 4 fields. It needs five/],
  [{ cron: '0 0 9 * * *' }, /has 6 fields/],
  [{ cron: '' }, /has 0 fields/],
  [{ cron: '61 * * * *' }, /61 expected range 0-59/],
  [{ cron: '*/0 * * * *' }, /is not valid/],
  [{ cron: '0 9 30 2 *' }, /never comes/],
  [{ cron: 'H 9 * * *' }, /chance/],
  [{ cron: '@daily', timezone: 'Europe/Atlantis' }, /is not a time zone/],
  [{ cron: '@daily', timezone: '+02:00' }, /is not a time zone/],
  [{ cron: '@daily', timezone: 'CST' }, /is not a time zone/],
  [{ at: '2031-02-30T09:00' }, /is not a time/],
  [{ at: '2020-01-01T09:00' }, /has passed: it is now 2031-01-01 00:00 UTC/],
  [{ cron: '@daily', every: '1h' }, /exactly one/],
  [{}, /exactly one/],
])('%j is refused with the reason', ([input, reason]) => {
  expect(() => times(input, '2031-01-01', 1)).toThrow(reason);
});

const CHANGES = fc.constantFrom<[string, string]>(
  [BERLIN, '2031-03-30'],
  [BERLIN, '2031-10-26'],
  ['America/New_York', '2031-03-09'],
  ['America/New_York', '2031-11-02'],
  ['Australia/Lord_Howe', '2031-04-06'],
  ['Australia/Lord_Howe', '2031-10-05'],
  ['America/Santiago', '2031-09-07'],
  ['Asia/Kathmandu', '2031-06-01'],
);

test('any daily time fires once a day around a clock change, from wherever it is asked', async () => {
  const property = fc.property(
    CHANGES,
    fc.nat(4),
    fc.nat(59),
    fc.nat(48 * 60),
    ([timezone, day], hour, minute, later) => {
      const timing = { cron: `${minute} ${hour} * * *`, timezone };
      const all = listTimes(timing, firstTime(timing, new Date(Date.parse(day) - 2 * DAY)), 5);
      const days = all.map((time) => Date.parse(time.toLocaleDateString('sv', { timeZone: timezone })));
      expect(days).toEqual(days.map((_, index) => days[0]! + index * DAY));
      const asked = new Date(Date.parse(day) - DAY + later * MINUTE);
      expect(nextTime(timing, asked)).toEqual(all.find((time) => time > asked));
    },
  );
  await fc.assert(property, { seed: 10, numRuns: 200 });
});

test('looking back from now finds the same times as walking through the whole gap', async () => {
  const timings = fc.constantFrom<TimingInput>(
    { every: '7m' },
    { every: '2d' },
    { cron: '*/20 1-3 * * *' },
    { cron: '0 9 1 * 1' },
  );
  const property = fc.property(
    timings,
    CHANGES,
    fc.nat(96),
    fc.integer({ min: 1, max: 9 }),
    (input, [timezone, day], hours, count) => {
      const timing = { ...input, timezone };
      const first = firstTime(timing, new Date(Date.parse(day) - 2 * DAY));
      const now = new Date(first.getTime() + hours * HOUR);
      const walked = listTimes(timing, first, timing.every ? 900 : 50).filter((time) => time <= now);
      expect(latestTimes(timing, first, now, count)).toEqual(walked.slice(-count));
    },
  );
  await fc.assert(property, { seed: 10, numRuns: 60 });
});
