import { changeMember } from '../../core/actions/change-member.ts';
import { removeMember } from '../../core/actions/remove-member.ts';
import { invite, listInvitations, revokeInvitation } from '../../core/team/invitations.ts';
import { createKey, listKeys, revokeKey } from '../../core/team/keys.ts';
import { listMembers } from '../../core/team/members.ts';
import { issueResetLink } from '../../core/team/password-links.ts';
import type { Handlers } from '../routes.ts';

export const members: Handlers<'members'> = (services) => {
  const { db } = services;
  return {
    list: ({ actor, query }) => listMembers(db, actor, query),
    change: ({ actor, params, body }) => changeMember(services, actor, params.id, body),
    remove: ({ actor, params }) => removeMember(services, actor, params.id),
    resetLink: ({ actor, params }) => issueResetLink(services, actor, params.id),
  };
};

export const invitations: Handlers<'invitations'> = (services) => {
  const { db } = services;
  return {
    list: ({ actor }) => listInvitations(db, actor),
    create: ({ actor, body }) => invite(services, actor, body),
    revoke: ({ actor, params }) => revokeInvitation(db, actor, params.id),
  };
};

export const keys: Handlers<'keys'> = ({ db }) => ({
  list: ({ actor }) => listKeys(db, actor),
  create: ({ actor, body }) => createKey(db, actor, body),
  revoke: ({ actor, params }) => revokeKey(db, actor, params.id),
});
