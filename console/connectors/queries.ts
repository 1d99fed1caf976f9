import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { AccountScope, Connector } from '../../client/index.ts';
import { useClient } from '../app/client.tsx';

export const REFRESH = { refresh: [['connectors']] };
export const SCOPES: AccountScope[] = ['member', 'workspace', 'organization'];

export function useConnectors(): UseQueryResult<Connector[]> {
  const client = useClient();
  return useQuery({ queryKey: ['connectors'], queryFn: () => client.connectors.list() });
}
