import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { Topic } from '../../client/index.ts';
import { useClient } from '../app/client.tsx';

export function useTopics(): UseQueryResult<Topic[]> {
  const client = useClient();
  return useQuery({ queryKey: ['topics'], queryFn: () => client.topics.list(), staleTime: 10_000 });
}
