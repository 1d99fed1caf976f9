import type { RunTrigger } from '../../contracts/runs.ts';
import type { Row } from '../platform/database.ts';

const BY_A_PERSON: Record<RunTrigger, boolean> = {
  api: true,
  cli: true,
  console: true,
  channel: true,
  schedule: false,
  trigger: false,
};

/** Whether a person started this very run. */
export function isAttended(run: Pick<Row<'runs'>, 'trigger' | 'rootRunId'>): boolean {
  return BY_A_PERSON[run.trigger] && !run.rootRunId;
}
