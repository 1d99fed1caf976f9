import { z } from 'zod';
import { IdParams } from '../../contracts/common.ts';
import { ChangeMember, Member, MembersQuery, OneTimeLink } from '../../contracts/tenancy.ts';
import { changeMember } from '../../core/actions/change-member.ts';
import { removeMember } from '../../core/actions/remove-member.ts';
import { listMembers } from '../../core/team/members.ts';
import { issueResetLink } from '../../core/team/password-links.ts';
import { NO_CONTENT, type Routes } from '../routes.ts';

export const memberRoutes: Routes = (api, services) => {
  const { db } = services;

  api.get(
    '/members',
    {
      schema: {
        operationId: 'listMembers',
        summary: "List the workspace's members",
        querystring: MembersQuery,
        response: { 200: z.array(Member) },
      },
    },
    ({ actor, query }) => listMembers(db, actor, query),
  );

  api.patch(
    '/members/:id',
    {
      schema: {
        operationId: 'changeMember',
        summary: "Change a member's rights",
        params: IdParams,
        body: ChangeMember,
        response: { 200: Member },
      },
    },
    ({ actor, params, body }) => changeMember(services, actor, params.id, body),
  );

  api.delete(
    '/members/:id',
    {
      schema: {
        operationId: 'removeMember',
        summary: 'Remove a member, or leave',
        params: IdParams,
        response: NO_CONTENT,
      },
    },
    async ({ actor, params }, reply) => {
      await removeMember(services, actor, params.id);
      return reply.status(204).send();
    },
  );

  api.post(
    '/members/:id/reset-link',
    {
      schema: {
        operationId: 'issueResetLink',
        summary: "Make a link that sets a member's password",
        params: IdParams,
        response: { 201: OneTimeLink },
      },
    },
    async ({ actor, params }, reply) => reply.status(201).send(await issueResetLink(services, actor, params.id)),
  );
};
