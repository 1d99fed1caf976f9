import type { UseQueryResult } from '@tanstack/react-query';
import type { Topic } from '../../client/index.ts';
import { useRead } from '../app/queries.ts';

export function useTopics(): UseQueryResult<Topic[]> {
  return useRead('topics.list', [], { staleTime: 10_000 });
}
