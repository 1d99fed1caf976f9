import {
  useInfiniteQuery,
  type keepPreviousData,
  type QueryKey,
  type UseInfiniteQueryResult,
} from '@tanstack/react-query';
import type { Page } from '../../client/index.ts';

type Freshness = { refetchInterval?: number; staleTime?: number; placeholderData?: typeof keepPreviousData };

/** The items of the pages loaded so far. `ShowMore` loads the next. */
export function usePages<Item>(
  queryKey: QueryKey,
  load: (query: { cursor?: string }) => Promise<Page<Item>>,
  freshness: Freshness,
): UseInfiniteQueryResult<Item[]> {
  return useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam: cursor }) => load({ cursor }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    ...freshness,
  });
}
