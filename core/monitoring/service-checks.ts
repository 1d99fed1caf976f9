import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import type { ServiceCheck } from '../../contracts/operations.ts';
import { codeOf, messageOf } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';

export const CHECK_LIMIT_MS = 2000;

export function checkServices({ db, temporal, objects }: Services): Promise<ServiceCheck[]> {
  const { namespace } = temporal.options;
  const describe = (): Promise<unknown> => temporal.workflowService.describeNamespace({ namespace });
  return Promise.all([
    check('postgres', sql`select 1`.execute(db)),
    check('temporal', temporal.withDeadline(Date.now() + CHECK_LIMIT_MS, describe)),
    check('objects', objects.stat('readiness')),
  ]);
}

export async function listAway(services: Services): Promise<ServiceCheck['name'][]> {
  return (await checkServices(services)).filter(({ problem }) => problem).map(({ name }) => name);
}

async function check(name: ServiceCheck['name'], answer: Promise<unknown>): Promise<ServiceCheck> {
  const problem = await Promise.race([
    answer.then(
      () => null,
      (error: unknown) => messageOf(error) || (codeOf(error) ?? 'It failed without a reason.'),
    ),
    sleep(CHECK_LIMIT_MS, `No answer within ${CHECK_LIMIT_MS / 1000} s.`, { ref: false }),
  ]);
  return { name, problem };
}
