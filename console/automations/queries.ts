import { useInfiniteQuery, type UseInfiniteQueryResult } from '@tanstack/react-query';
import type { Page } from '../../client/index.ts';

/** Every query here has a key that starts with `automations`. */
export const REFRESH = { refresh: [['automations']] };
export const REFRESH_WITH_RUN = { refresh: [['automations'], ['conversations']] };
export const LIVE = { refetchInterval: 3000 };

export function useLog<Item>(
  id: string,
  load: (query: { cursor?: string }) => Promise<Page<Item>>,
): UseInfiniteQueryResult<Item[]> {
  return useInfiniteQuery({
    queryKey: ['automations', 'log', id],
    queryFn: ({ pageParam: cursor }) => load({ cursor }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    ...LIVE,
  });
}
