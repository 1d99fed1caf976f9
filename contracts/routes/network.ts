import { z } from 'zod';
import { withSeen } from '../common.ts';
import { NetworkGrant, NetworkPolicy, NetworkQuestion, NetworkRules, NetworkVerdict } from '../network.ts';
import { route } from '../route.ts';
import { SetWebSearch, WebQuery, WebResult, WebSearchSettings } from '../web.ts';

export const network = {
  get: route('GET /network', {
    id: 'getNetworkPolicy',
    summary: 'Get the network rules that apply here',
    returns: NetworkPolicy,
  }),
  removeOrganizationRules: route('DELETE /network/organization', {
    id: 'removeOrganizationNetwork',
    summary: 'Leave the rules to each workspace',
    returns: NetworkPolicy,
  }),
  /** Of a URL, or a host with an optional port. */
  explain: route('GET /network/verdict', {
    id: 'explainDestination',
    summary: 'See what the rules say of a host, without connecting to it',
    query: NetworkQuestion,
    positional: 'destination',
    returns: NetworkVerdict,
  }),
  grants: route('GET /network/grants', {
    id: 'listNetworkGrants',
    summary: "List the hosts approved for a sandbox's life",
    returns: z.array(NetworkGrant),
  }),
  revokeGrant: route('DELETE /network/grants/:id', {
    id: 'revokeNetworkGrant',
    summary: 'Withdraw one',
  }),
  setWorkspace: route('PUT /network/workspace', {
    id: 'setWorkspaceNetwork',
    summary: "Replace the workspace's",
    body: withSeen(NetworkRules),
    returns: NetworkPolicy,
  }),
  setOrganization: route('PUT /network/organization', {
    id: 'setOrganizationNetwork',
    summary: "Replace the organization's, which bind every workspace",
    body: withSeen(NetworkRules),
    returns: NetworkPolicy,
  }),
};

export const webSearch = {
  get: route('GET /web-search', {
    id: 'getWebSearch',
    summary: 'See which provider the agent searches with',
    returns: WebSearchSettings,
  }),
  set: route('PUT /web-search', {
    id: 'setWebSearch',
    summary: 'Choose the search provider',
    body: withSeen(SetWebSearch),
    returns: WebSearchSettings,
  }),
  try: route('POST /web-search/trial', {
    id: 'tryWebSearch',
    summary: 'Search as the agent would',
    body: WebQuery,
    returns: z.array(WebResult),
  }),
};
