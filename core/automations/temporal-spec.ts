import { DAYS_OF_WEEK, MONTHS, type CalendarSpec, type ScheduleSpec } from '@temporalio/client';
import { secondsOf } from '../../contracts/durations.ts';
import type { Timing } from '../../contracts/schedules.ts';
import { parseCron } from './cron.ts';
import { canonicalZone, offsetAt, offsetsAround } from './zones.ts';

const LAST_DAYS = [28, 29, 30, 31];

/**
 * When Temporal is to wake a schedule whose next time is `nextAt`. A waking that finds nothing due does nothing, so
 * this may name more times than the schedule has, as it does for the last day of a month.
 */
export function toTemporalSpec({ cron, every, timezone }: Timing, nextAt: Date): ScheduleSpec {
  if (every) {
    const length = secondsOf(every) * 1000;
    return { intervals: [{ every: length, offset: nextAt.getTime() % length }] };
  }
  if (!cron) return { calendars: [calendarShowing(nextAt)] };
  const wall = new Date(nextAt.getTime() + offsetAt(timezone, nextAt.getTime()));
  const moved = isNearClockChange(timezone, nextAt) ? [calendarShowing(wall)] : [];
  return { calendars: [...toCalendars(cron), ...moved], timezone: canonicalZone(timezone) };
}

/** Temporal drops a time that the clock skips, so a time near a change is named to it outright. */
export function isNearClockChange(zone: string, time: Date): boolean {
  const [before, after] = offsetsAround(zone, time.getTime());
  return before !== after;
}

/** A calendar wants both of its day fields to match, where cron wants either. So each gets a calendar of its own. */
function toCalendars(cron: string): CalendarSpec[] {
  const { minute, hour, dayOfMonth, month, dayOfWeek } = parseCron(cron).fields;
  const daily: CalendarSpec = {
    comment: cron,
    minute: [...minute.values],
    hour: [...hour.values],
    month: MONTHS.filter((_name, index) => month.values.some((value) => value === index + 1)),
  };
  const days = dayOfMonth.values.flatMap((value) => (typeof value === 'number' ? [value] : LAST_DAYS));
  const weekdays = DAYS_OF_WEEK.filter((_name, index) =>
    dayOfWeek.values.some((value) => Number.parseInt(String(value), 10) % 7 === index),
  );
  const calendars = [
    ...(dayOfMonth.isWildcard ? [] : [{ ...daily, dayOfMonth: days }]),
    ...(dayOfWeek.isWildcard ? [] : [{ ...daily, dayOfWeek: weekdays }]),
  ];
  return calendars.length > 0 ? calendars : [daily];
}

function calendarShowing(wall: Date): CalendarSpec {
  return {
    year: wall.getUTCFullYear(),
    month: MONTHS[wall.getUTCMonth()],
    dayOfMonth: wall.getUTCDate(),
    hour: wall.getUTCHours(),
    minute: wall.getUTCMinutes(),
    second: wall.getUTCSeconds(),
  };
}
