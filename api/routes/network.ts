import { listGrants, revokeGrant } from '../../core/egress/grants.ts';
import { explainDestination, getNetworkPolicy } from '../../core/egress/rules.ts';
import { changeSetting } from '../../core/settings/save.ts';
import { getWebSearch, setWebSearch } from '../../core/web/settings.ts';
import { createWeb, trySearch } from '../../core/web/web.ts';
import type { Handlers } from '../routes.ts';

export const network: Handlers<'network'> = (services) => {
  const { db } = services;
  return {
    get: ({ actor }) => getNetworkPolicy(db, actor),
    removeOrganizationRules: ({ actor }) =>
      changeSetting(db, actor, 'network', null, 'organization').then(() => getNetworkPolicy(db, actor)),
    explain: ({ actor, query }) => explainDestination(services, actor, query.destination),
    grants: ({ actor }) => listGrants(db, actor),
    revokeGrant: ({ actor, params }) => db.transaction().execute((tx) => revokeGrant(tx, actor, params.id)),
    setWorkspace: ({ actor, body }) =>
      changeSetting(db, actor, 'network', body).then(() => getNetworkPolicy(db, actor)),
    setOrganization: ({ actor, body }) =>
      changeSetting(db, actor, 'network', body, 'organization').then(() => getNetworkPolicy(db, actor)),
  };
};

export const webSearch: Handlers<'webSearch'> = (services) => {
  const { db, config } = services;
  const openWeb = createWeb(services);

  return {
    get: ({ actor }) => getWebSearch(db, actor),
    set: ({ actor, body }) => db.transaction().execute((tx) => setWebSearch(tx, config, actor, body)),
    try: ({ actor, body }) => trySearch(openWeb, actor, body),
  };
};
