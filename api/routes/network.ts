import { z } from 'zod';
import { IdParams } from '../../contracts/common.ts';
import { NetworkGrant, NetworkPolicy, NetworkQuestion, NetworkRules, NetworkVerdict } from '../../contracts/network.ts';
import { listGrants, revokeGrant } from '../../core/egress/grants.ts';
import {
  explainDestination,
  getNetworkPolicy,
  setOrganizationNetwork,
  setWorkspaceNetwork,
} from '../../core/egress/rules.ts';
import { NO_CONTENT, type Routes } from '../routes.ts';

export const networkRoutes: Routes = (api, services) => {
  const { db } = services;
  const response = { 200: NetworkPolicy };

  api.get(
    '/network',
    { schema: { operationId: 'getNetworkPolicy', summary: 'Get the network rules that apply here', response } },
    ({ actor }) => getNetworkPolicy(db, actor),
  );

  api.put(
    '/network/workspace',
    {
      schema: { operationId: 'setWorkspaceNetwork', summary: "Replace the workspace's", body: NetworkRules, response },
    },
    ({ actor, body }) => db.transaction().execute((tx) => setWorkspaceNetwork(tx, actor, body)),
  );

  api.put(
    '/network/organization',
    {
      schema: {
        operationId: 'setOrganizationNetwork',
        summary: "Replace the organization's, which bind every workspace",
        body: NetworkRules,
        response,
      },
    },
    ({ actor, body }) => db.transaction().execute((tx) => setOrganizationNetwork(tx, actor, body)),
  );

  api.delete(
    '/network/organization',
    { schema: { operationId: 'removeOrganizationNetwork', summary: 'Leave the rules to each workspace', response } },
    ({ actor }) => db.transaction().execute((tx) => setOrganizationNetwork(tx, actor, null)),
  );

  api.get(
    '/network/verdict',
    {
      schema: {
        operationId: 'explainDestination',
        summary: 'See what the rules say of a host, without connecting to it',
        querystring: NetworkQuestion,
        response: { 200: NetworkVerdict },
      },
    },
    ({ actor, query }) => explainDestination(services, actor, query.destination),
  );

  api.get(
    '/network/grants',
    {
      schema: {
        operationId: 'listNetworkGrants',
        summary: "List the hosts approved for a sandbox's life",
        response: { 200: z.array(NetworkGrant) },
      },
    },
    ({ actor }) => listGrants(db, actor),
  );

  api.delete(
    '/network/grants/:id',
    { schema: { operationId: 'revokeNetworkGrant', summary: 'Withdraw one', params: IdParams, response: NO_CONTENT } },
    async ({ actor, params }, reply) => {
      await db.transaction().execute((tx) => revokeGrant(tx, actor, params.id));
      return reply.status(204).send();
    },
  );
};
