import { ApprovalCount, ApprovalsQuery, Approve, OfferedApproval, Reject } from '../../contracts/approvals.ts';
import { IdParams, pageOf } from '../../contracts/common.ts';
import { decideApproval } from '../../core/actions/decide-approval.ts';
import { countApprovals, getApproval, listApprovals } from '../../core/approvals/inbox.ts';
import { keepNumbersIn } from '../exact-bodies.ts';
import type { Routes } from '../routes.ts';

export const approvalRoutes: Routes = (api, services) => {
  const { db } = services;
  keepNumbersIn(api, 'arguments');
  const one = { params: IdParams, response: { 200: OfferedApproval } };

  api.get(
    '/approvals',
    {
      schema: {
        operationId: 'listApprovals',
        summary: 'List the approvals that you can answer or see',
        querystring: ApprovalsQuery,
        response: { 200: pageOf(OfferedApproval) },
      },
    },
    ({ actor, query }) => listApprovals(db, actor, query),
  );

  api.get(
    '/approvals/count',
    {
      schema: {
        operationId: 'countApprovals',
        summary: 'Count those that wait for you',
        response: { 200: ApprovalCount },
      },
    },
    ({ actor }) => countApprovals(db, actor),
  );

  api.get(
    '/approvals/:id',
    { schema: { operationId: 'getApproval', summary: 'Get an approval', ...one } },
    ({ actor, params }) => getApproval(db, actor, params.id),
  );

  api.post(
    '/approvals/:id/approve',
    {
      schema: {
        operationId: 'approve',
        summary: 'Approve, perhaps with other arguments',
        body: Approve.nullish(),
        ...one,
      },
    },
    ({ actor, params, body }) => decideApproval(services, actor, params.id, { ...body, decision: 'approve' }),
  );

  api.post(
    '/approvals/:id/reject',
    { schema: { operationId: 'reject', summary: 'Reject, perhaps with a reason', body: Reject.nullish(), ...one } },
    ({ actor, params, body }) => decideApproval(services, actor, params.id, { ...body, decision: 'reject' }),
  );
};
