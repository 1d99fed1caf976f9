import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import type { Run, RunsQuery } from '../../client/index.ts';
import { useClient } from '../app/client.tsx';
import { usePages } from '../app/pages.ts';

export const REFRESH_MS = 3000;

/** Every query about runs has a key that starts with `runs`. */
export function useRuns(filter: Partial<RunsQuery>): UseInfiniteQueryResult<Run[]> {
  const client = useClient();
  return usePages(['runs', 'list', filter], (page) => client.runs.list({ ...filter, ...page }), {
    refetchInterval: REFRESH_MS,
  });
}
