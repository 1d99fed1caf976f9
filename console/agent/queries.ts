import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { AgentRole, AgentSettings } from '../../client/index.ts';
import { useClient } from '../app/client.tsx';

export function useAgentSettings(): UseQueryResult<AgentSettings> {
  const client = useClient();
  return useQuery({ queryKey: ['agent-settings'], queryFn: () => client.agent.settings() });
}

export function rolesInForce({ builtInRoles, roles }: AgentSettings): AgentRole[] {
  return [...new Map([...builtInRoles, ...roles].map((role) => [role.name, role])).values()];
}
