// Times are milliseconds. A "wall" time is what a clock in the zone shows, written as if that were UTC.
import { Refusal } from '../platform/errors.ts';

const DAY = 86_400_000;
const formats = new Map<string, Intl.DateTimeFormat>();

/** The spelling that Temporal knows too. Offsets and abbreviations are refused: they say nothing of clock changes. */
export function canonicalZone(zone: string): string {
  try {
    if (/^(utc|gmt|\w+\/.+)$/i.test(zone))
      return new Intl.DateTimeFormat('en', { timeZone: zone }).resolvedOptions().timeZone;
  } catch {}
  throw new Refusal('invalid', `"${zone}" is not a time zone. Give an IANA name, such as Europe/Berlin or UTC.`);
}

export function offsetAt(zone: string, time: number): number {
  const format = formats.get(zone) ?? new Intl.DateTimeFormat('en', { timeZone: zone, timeZoneName: 'longOffset' });
  formats.set(zone, format);
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(time)) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

/** They differ within a day of a clock change. */
export function offsetsAround(zone: string, time: number): [before: number, after: number] {
  return [offsetAt(zone, time - DAY), offsetAt(zone, time + DAY)];
}

/** When the clock shows this: twice in a repeated hour. A skipped time moves on by the jump, 02:30 to 03:30. */
export function timesShowing(zone: string, wall: number): [number, ...number[]] {
  const [before, after] = offsetsAround(zone, wall);
  if (before === after) return [wall - before];
  const [first = wall - before, ...second] = [wall - before, wall - after].filter(
    (time) => time + offsetAt(zone, time) === wall,
  );
  return [first, ...second];
}

/** Such as `2030-01-31 09:00 Europe/Berlin`. */
export function showTime(zone: string, time: Date): string {
  const wall = new Date(time.getTime() + offsetAt(zone, time.getTime())).toISOString();
  return `${wall.slice(0, 19).replace('T', ' ').replace(/:00$/, '')} ${zone}`;
}
