import { decideApproval } from '../../core/actions/decide-approval.ts';
import { countApprovals, getApproval, listApprovals } from '../../core/approvals/inbox.ts';
import { judge, toGatedCall } from '../../core/policy/gate.ts';
import { getPolicies } from '../../core/policy/policies.ts';
import { changeSetting } from '../../core/settings/save.ts';
import type { Handlers } from '../routes.ts';

export const approvals: Handlers<'approvals'> = (services) => {
  const { db } = services;
  return {
    list: ({ actor, query }) => listApprovals(db, actor, query),
    count: ({ actor }) => countApprovals(db, actor),
    get: ({ actor, params }) => getApproval(db, actor, params.id),
    approve: ({ actor, params, body }) => decideApproval(services, actor, params.id, { ...body, decision: 'approve' }),
    reject: ({ actor, params, body }) => decideApproval(services, actor, params.id, { ...body, decision: 'reject' }),
  };
};

export const policy: Handlers<'policy'> = ({ db }) => ({
  get: ({ actor }) => getPolicies(db, actor),
  explain: async ({ actor, body }) => judge(await getPolicies(db, actor), toGatedCall(body.tool, body)),
  setWorkspace: ({ actor, body }) => changeSetting(db, actor, 'policy', body).then(() => getPolicies(db, actor)),
  setOrganization: ({ actor, body }) =>
    changeSetting(db, actor, 'policy', body, 'organization').then(() => getPolicies(db, actor)),
});
