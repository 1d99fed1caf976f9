import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import type { Page } from '../../client/index.ts';
import { usePages } from '../app/pages.ts';

/** Every query here has a key that starts with `automations`. */
export const REFRESH = { refresh: [['automations']] };
export const REFRESH_WITH_RUN = { refresh: [['automations'], ['conversations']] };
export const LIVE = { refetchInterval: 3000 };

export function useLog<Item>(
  id: string,
  load: (query: { cursor?: string }) => Promise<Page<Item>>,
): UseInfiniteQueryResult<Item[]> {
  return usePages(['automations', 'log', id], load, LIVE);
}
