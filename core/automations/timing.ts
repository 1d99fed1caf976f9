import { z } from 'zod';
import { secondsOf } from '../../contracts/durations.ts';
import type { Timing } from '../../contracts/schedules.ts';
import { Refusal } from '../platform/errors.ts';
import { checkCron, nextCronTime } from './cron.ts';
import { canonicalZone, showTime, timesShowing } from './zones.ts';

const Moment = z.iso.datetime({ offset: true });
/** Temporal's calendars end here. */
const LAST_TIME = Date.UTC(2100, 11, 31);
const HOUR = 3_600_000;

export function checkTiming({ cron, every, at, timezone }: Timing): void {
  if ([cron, every, at].filter((one) => one !== undefined).length !== 1) {
    throw new Refusal('invalid', 'Say when it runs with exactly one of cron, every and at.');
  }
  canonicalZone(timezone);
  if (cron !== undefined) checkCron(cron);
  if (at !== undefined) readMoment(at, timezone);
}

/** The first time of a schedule that begins now. */
export function firstTime(timing: Timing, now: Date): Date {
  checkTiming(timing);
  const first = nextTime(timing, now);
  if (first) return first;
  const { at, timezone } = timing;
  throw new Refusal('invalid', `${at} has passed: it is now ${showTime(timezone, now)}. Give a later time.`);
}

/** An interval counts from `after`, so that is the time before, or the moment when counting starts. */
export function nextTime({ cron, every, at = '', timezone }: Timing, after: Date): Date | null {
  if (cron) return new Date(nextCronTime(cron, timezone, after.getTime()));
  if (every) return new Date(wholeSeconds(after.getTime()) + secondsOf(every) * 1000);
  const once = readMoment(at, timezone);
  return once > after ? once : null;
}

export function listTimes(timing: Timing, first: Date | null, count: number): Date[] {
  const times: Date[] = [];
  for (let time = first; time && times.length < count; time = nextTime(timing, time)) times.push(time);
  return times;
}

/** The last `count` times from `first` up to `now`. It looks back from now, so a year's gap costs no more than a day's. */
export function latestTimes(timing: Timing, first: Date, now: Date, count: number): Date[] {
  const step = timing.every ? secondsOf(timing.every) * 1000 : undefined;
  for (let span = step ? step * count : HOUR; ; span *= 4) {
    const passed = now.getTime() - span - first.getTime();
    const from = new Date(first.getTime() + (step ? passed - (passed % step) : passed));
    const times: Date[] = [];
    let time = passed < 0 ? first : nextTime(timing, from);
    for (; time && time <= now; time = nextTime(timing, time)) times.push(time);
    if (passed < 0 || times.length >= count) return times.slice(-count);
  }
}

function readMoment(text: string, zone: string): Date {
  const [, day, clock, seconds = ':00', offset] = /^(.{10})[T ](\d\d:\d\d)(:[\d.]+)?(Z|[+-].+)?$/.exec(text) ?? [];
  const written = `${day}T${clock}${seconds}${offset ?? 'Z'}`;
  if (!Moment.safeParse(written).success || Date.parse(written) > LAST_TIME) {
    throw new Refusal('invalid', `"${text}" is not a time in this century. Write one such as 2030-01-31T09:00.`);
  }
  const time = wholeSeconds(Date.parse(written));
  return new Date(offset ? time : timesShowing(zone, time)[0]);
}

const wholeSeconds = (time: number): number => time - (time % 1000);
