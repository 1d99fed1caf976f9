import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import type { MemoriesQuery, Memory, MemoryScope } from '../../client/index.ts';
import { usePages } from '../app/queries.ts';
import { useCanWrite, useIsOrganizationAdmin } from '../app/session.tsx';

export function useMemories(filter: Partial<MemoriesQuery>): UseInfiniteQueryResult<Memory[]> {
  return usePages('memory.list', [filter], {
    // Runs add to it at any time.
    staleTime: 0,
  });
}

export function useWritableScopes(): MemoryScope[] {
  const [canWrite, rulesOrganization] = [useCanWrite(), useIsOrganizationAdmin()];
  const own: MemoryScope[] = canWrite ? ['personal', 'workspace'] : [];
  return rulesOrganization ? [...own, 'organization'] : own;
}
