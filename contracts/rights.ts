import type { Member } from './tenancy.ts';

// Free of zod, so that the console can import it.

/** Owners and admins need no grant, since they could give it to themselves. */
export function hasTerminal({ role, canUseTerminal }: Pick<Member, 'role' | 'canUseTerminal'>): boolean {
  return role === 'member' ? canUseTerminal : role !== 'viewer';
}
