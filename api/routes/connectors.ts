import { CATALOG } from '../../core/connectors/catalog.ts';
import { deleteGrant, storeGrant } from '../../core/connectors/grants.ts';
import { importConnectors } from '../../core/connectors/import.ts';
import {
  disableConnector,
  enableConnector,
  installConnector,
  uninstallConnector,
} from '../../core/connectors/installation.ts';
import { getConnector, listConnectors } from '../../core/connectors/overview.ts';
import { testConnector } from '../../core/connectors/test.ts';
import type { Transaction } from '../../core/platform/database.ts';
import type { Handlers } from '../routes.ts';

const loadOAuth = () => import('../../core/connectors/oauth/authorize.ts');

export const connectors: Handlers<'connectors'> = (services) => {
  const { db, config, outbox } = services;
  const change = (work: (tx: Transaction) => Promise<void>): Promise<void> =>
    db
      .transaction()
      .execute(work)
      .then(() => outbox.flush());

  return {
    catalog: () => CATALOG,
    list: ({ actor }) => listConnectors(db, actor),
    install: async ({ actor, params: { name }, body }) => {
      await change((tx) => installConnector(tx, config, actor, name, body));
      return getConnector(db, actor, name);
    },
    uninstall: ({ actor, params: { name } }) => change((tx) => uninstallConnector(tx, actor, name)),
    import: ({ actor, body }) => importConnectors(services, actor, body.text),
    enable: async ({ actor, params: { name }, body }) => {
      await change((tx) => enableConnector(tx, actor, name, body.credentials));
      return getConnector(db, actor, name);
    },
    disable: ({ actor, params: { name } }) => change((tx) => disableConnector(tx, actor, name)),
    test: ({ actor, params: { name } }) => testConnector(services, actor, name),
    grant: async ({ actor, params, body }) => {
      await db.transaction().execute((tx) => storeGrant(tx, config, actor, params, { kind: 'headers', ...body }));
      outbox.flush();
    },
    revoke: ({ actor, params }) => db.transaction().execute((tx) => deleteGrant(tx, actor, params)),
    authorize: async ({ actor, params }) => (await loadOAuth()).beginAuthorization(services, actor, params),
    finishAuthorization: async ({ actor, body }) => {
      const name = await (await loadOAuth()).finishAuthorization(services, actor, body.url);
      outbox.flush();
      return { name };
    },
  };
};
