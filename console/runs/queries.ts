import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import type { Run, RunsQuery } from '../../client/index.ts';
import { usePages } from '../app/queries.ts';

export const REFRESH_MS = 3000;

export function useRuns(filter: Partial<RunsQuery>): UseInfiniteQueryResult<Run[]> {
  return usePages('runs.list', [filter], {
    refetchInterval: REFRESH_MS,
  });
}
