import type { AgentRole, AgentSettings } from '../../client/index.ts';

export function rolesInForce({ builtInRoles, roles }: AgentSettings): AgentRole[] {
  return [...new Map([...builtInRoles, ...roles].map((role) => [role.name, role])).values()];
}
