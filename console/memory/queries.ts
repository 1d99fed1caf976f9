import type { MemoryScope } from '../../client/index.ts';
import { useCanWrite, useIsOrganizationAdmin } from '../app/session.tsx';

export function useWritableScopes(): MemoryScope[] {
  const [canWrite, rulesOrganization] = [useCanWrite(), useIsOrganizationAdmin()];
  const own: MemoryScope[] = canWrite ? ['personal', 'workspace'] : [];
  return rulesOrganization ? [...own, 'organization'] : own;
}
