import type { UseQueryResult } from '@tanstack/react-query';
import { createContext, useMemo } from 'react';
import type { Me, Member } from '../../client/index.ts';
import { hasTerminal } from '../../contracts/rights.ts';
import { useProvided } from './context.ts';
import { useRead } from './queries.ts';

export const MeContext = createContext<Me | undefined>(undefined);

/** Who is signed in, and where. Only inside the shell. Refresh `['me']` after changing any of it. */
export function useMe(): Me {
  return useProvided(MeContext);
}

export function useIsAdmin(): boolean {
  return ['owner', 'admin'].includes(useMe().member.role);
}

export function useIsOrganizationAdmin(): boolean {
  return useMe().member.organizationRole === 'admin';
}

/** False for a viewer, who only reads. */
export function useCanWrite(): boolean {
  return useMe().member.role !== 'viewer';
}

type Scope = 'workspace' | 'member' | 'organization';

/** Whose secrets, skills and accounts they may change. A form offers them in this order. */
export function useScopeRights(): Record<Scope, boolean> {
  return { workspace: useIsAdmin(), member: useCanWrite(), organization: useIsOrganizationAdmin() };
}

/** The same, as a list of those that they may. */
export function useScopes(): Scope[] {
  const rights = useScopeRights();
  return (Object.keys(rights) as Scope[]).filter((scope) => rights[scope]);
}

export function useCanUseTerminal(): boolean {
  return hasTerminal(useMe().member);
}

/** Whether they may delete a conversation or a topic, and remove others from it. */
export function useIsSteward({ memberId }: { memberId: string }): boolean {
  const [{ member }, admin, canWrite] = [useMe(), useIsAdmin(), useCanWrite()];
  return admin || (canWrite && memberId === member.id);
}

/** Includes those who have left, whose messages remain. */
export function useEveryMember(): UseQueryResult<Member[]> {
  return useRead('members.list', [{ removed: true }], { staleTime: 30_000 });
}

export function useMemberNames(): (memberId: string) => string {
  const { data } = useEveryMember();
  return useMemo(() => {
    const names = new Map(data?.map(({ id, name }) => [id, name]));
    return (memberId) => names.get(memberId) ?? '…';
  }, [data]);
}
