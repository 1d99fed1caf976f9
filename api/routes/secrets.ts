import { checkGitAccount, connectGitAccount, disconnectGitAccount, listGitAccounts } from '../../core/git/accounts.ts';
import { getRedaction } from '../../core/secrets/patterns.ts';
import { reencryptAll } from '../../core/secrets/rotation.ts';
import { deleteSecret, listSecrets, setSecret } from '../../core/secrets/secrets.ts';
import { changeSetting } from '../../core/settings/save.ts';
import type { Handlers } from '../routes.ts';

export const secrets: Handlers<'secrets'> = ({ db, config }) => ({
  list: ({ actor }) => listSecrets(db, actor),
  set: ({ actor, params, body }) =>
    db.transaction().execute((tx) => setSecret(tx, config, actor, { ...params, ...body })),
  delete: ({ actor, params }) => db.transaction().execute((tx) => deleteSecret(tx, actor, params)),
  redaction: ({ actor }) => getRedaction(db, actor),
  setRedaction: ({ actor, params, body }) =>
    changeSetting(db, actor, 'redaction', body, params.level).then(() => getRedaction(db, actor)),
  reencrypt: ({ actor }) => reencryptAll(db, config, actor),
});

export const git: Handlers<'git'> = (services) => ({
  list: ({ actor }) => listGitAccounts(services.db, actor),
  connect: ({ actor, body }) => connectGitAccount(services, actor, body),
  check: ({ actor, params }) => checkGitAccount(services, actor, params.id),
  disconnect: ({ actor, params }) => disconnectGitAccount(services.db, actor, params.id),
});
