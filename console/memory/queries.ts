import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import type { MemoriesQuery, Memory, MemoryScope } from '../../client/index.ts';
import { useClient } from '../app/client.tsx';
import { usePages } from '../app/pages.ts';
import { useCanWrite, useIsOrganizationAdmin } from '../app/session.tsx';

/** Every query about memories has a key that starts with `memory`. */
export const REFRESH = { refresh: [['memory']] };

export function useMemories(filter: Partial<MemoriesQuery>): UseInfiniteQueryResult<Memory[]> {
  const client = useClient();
  return usePages(['memory', 'list', filter], (page) => client.memory.list({ ...filter, ...page }), {
    // Runs add to it at any time.
    staleTime: 0,
  });
}

export function useWritableScopes(): MemoryScope[] {
  const [canWrite, rulesOrganization] = [useCanWrite(), useIsOrganizationAdmin()];
  const own: MemoryScope[] = canWrite ? ['personal', 'workspace'] : [];
  return rulesOrganization ? [...own, 'organization'] : own;
}
