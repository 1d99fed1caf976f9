import { CronExpressionParser, type CronExpression } from 'cron-parser';
import { messageOf, Refusal } from '../platform/errors.ts';
import { offsetsAround, timesShowing } from './zones.ts';

const MACROS = /^@(yearly|annually|monthly|weekly|daily|hourly)$/;
const FIELDS = 'minute, hour, day of the month, month and day of the week';

/**
 * The library only walks the calendar, in UTC. Given a zone, its answer depends on where it starts: asked within the
 * hour after a clock change, it loses the skipped time in spring and gives the repeated one again in autumn.
 */
export function parseCron(line: string, afterWall = 0): CronExpression {
  return CronExpressionParser.parse(line, { tz: 'UTC', currentDate: new Date(afterWall) });
}

export function checkCron(line: string): void {
  const refuse = (problem: string): Refusal => new Refusal('invalid', `The cron line "${line}" ${problem}`);
  const fields = line.split(/\s+/).filter(Boolean);
  // The library would take four fields as the last four of six, and pick a new time for H at each reading.
  if (fields.length !== 5 && !MACROS.test(line))
    throw refuse(`has ${fields.length} ${fields.length === 1 ? 'field' : 'fields'}. It needs five: ${FIELDS}.`);
  if (/\bH\b/i.test(line)) throw refuse('leaves a time to chance with H. Name the time.');
  try {
    parseCron(line, Date.now()).next();
  } catch (error) {
    const problem = messageOf(error).replace(/\.$/, '');
    if (/loop limit|explicit day of month/i.test(problem)) throw refuse('names a day that never comes.');
    throw refuse(`is not valid: ${problem}. Its fields are ${FIELDS}.`);
  }
}

export function nextCronTime(line: string, zone: string, after: number): number {
  const walls = parseCron(line, after + Math.min(...offsetsAround(zone, after)));
  // As in cron, what runs every hour also runs in a repeated one.
  const isHourly = walls.fields.hour.values.length === 24;
  let next = Infinity;
  // Around a clock change, a later wall time can be the earlier moment.
  for (;;) {
    const wall = walls.next().getTime();
    const times = timesShowing(zone, wall).slice(0, isHourly ? 2 : 1);
    next = Math.min(next, ...times.filter((time) => time > after));
    if (wall - Math.max(...offsetsAround(zone, wall)) >= next) return next;
  }
}
