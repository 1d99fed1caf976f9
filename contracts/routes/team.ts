import { z } from 'zod';
import { withSeen } from '../common.ts';
import { route } from '../route.ts';
import {
  ApiKey,
  ChangeMember,
  CreateApiKey,
  CreatedApiKey,
  CreatedInvitation,
  Invitation,
  Invite,
  Member,
  MembersQuery,
  OneTimeLink,
} from '../tenancy.ts';

export const members = {
  /** With `removed`, also those who have left, whose names old messages still need. */
  list: route('GET /members', {
    id: 'listMembers',
    summary: "List the workspace's members",
    query: MembersQuery,
    returns: z.array(Member),
  }),
  change: route('PATCH /members/:id', {
    id: 'changeMember',
    summary: "Change a member's rights",
    body: withSeen(ChangeMember),
    returns: Member,
  }),
  /** With your own id, you leave. */
  remove: route('DELETE /members/:id', {
    id: 'removeMember',
    summary: 'Remove a member, or leave',
  }),
  resetLink: route('POST /members/:id/reset-link', {
    id: 'issueResetLink',
    summary: "Make a link that sets a member's password",
    status: 201,
    returns: OneTimeLink,
  }),
};

export const invitations = {
  list: route('GET /invitations', {
    id: 'listInvitations',
    summary: 'List the open invitations',
    returns: z.array(Invitation),
  }),
  create: route('POST /invitations', {
    id: 'invite',
    summary: 'Make a link that lets one person join',
    body: Invite,
    status: 201,
    returns: CreatedInvitation,
  }),
  revoke: route('DELETE /invitations/:id', {
    id: 'revokeInvitation',
    summary: 'Withdraw an invitation',
  }),
};

export const keys = {
  list: route('GET /keys', {
    id: 'listKeys',
    summary: "List your API keys or, as an admin, everyone's",
    returns: z.array(ApiKey),
  }),
  create: route('POST /keys', {
    id: 'createKey',
    summary: 'Make an API key that acts as you',
    body: CreateApiKey,
    status: 201,
    returns: CreatedApiKey,
  }),
  revoke: route('DELETE /keys/:id', {
    id: 'revokeKey',
    summary: 'Revoke an API key',
  }),
};
