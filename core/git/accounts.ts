import type { ConnectGitAccount, GitAccount, GitHostKind } from '../../contracts/git.ts';
import { recordAudit } from '../audit/record.ts';
import { destinationOf, showDestination } from '../egress/destination.ts';
import { guardedFetch } from '../egress/fetch.ts';
import type { GuardDeps } from '../egress/guard.ts';
import { now, type Database } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { derivedId } from '../platform/ids.ts';
import { withIsoTimes } from '../platform/rows.ts';
import { storable, truncate } from '../platform/text.ts';
import { decrypt } from '../secrets/encryption.ts';
import { deleteSecret, setSecret } from '../secrets/secrets.ts';
import { secretCell } from '../secrets/usable.ts';
import { requireFullScope, requireRole, type Actor } from '../tenancy/actor.ts';
import { parseHostUrl } from './addresses.ts';
import { HOSTS, openHostApi } from './hosts/api.ts';
import type { Profile } from './hosts/host.ts';

export type GitDeps = GuardDeps & { db: Database };

export interface StoredAccount extends GitAccount {
  secretId: string;
  encryptedToken: string;
}

/** Of the name of the personal secret that holds a host's token. */
export const TOKEN_PREFIX = 'GIT_TOKEN_';

const WELL_KNOWN: Record<string, GitHostKind> = {
  'github.com': 'github',
  'gitlab.com': 'gitlab',
  'codeberg.org': 'gitea',
  'gitea.com': 'gitea',
};

export async function findAccounts(db: Database, memberId: string): Promise<StoredAccount[]> {
  const rows = await db
    .selectFrom('gitAccounts')
    .innerJoin('secrets', 'secrets.id', 'gitAccounts.secretId')
    .selectAll('gitAccounts')
    .select(['secrets.name as secretName', 'secrets.encryptedValue as encryptedToken', 'secrets.lastUsedAt'])
    .where('memberId', '=', memberId)
    .orderBy('url')
    .execute();
  return rows.map(withIsoTimes);
}

export function tokenOf({ config }: GitDeps, { secretId, encryptedToken }: StoredAccount): string {
  return decrypt(config, secretCell(secretId), encryptedToken);
}

export async function listGitAccounts(db: Database, actor: Actor): Promise<GitAccount[]> {
  requireRole(actor, 'member', 'use git hosts');
  return (await findAccounts(db, actor.memberId)).map(describe);
}

/** Asks the host whose token it is. Connecting a host again replaces its account. */
export async function connectGitAccount(deps: GitDeps, actor: Actor, input: ConnectGitAccount): Promise<GitAccount> {
  const { db, config } = deps;
  const { memberId } = actor;
  requireRole(actor, 'member', 'use git hosts');
  requireFullScope(actor, 'connect a git host');
  const given = new URL(parseHostUrl(input.url));
  // A well-known host is served below no path, so one that is given names a repository or a person.
  const url = WELL_KNOWN[given.host] ? given.origin : given.href.replace(/\/$/, '');
  const name = secretNameOf(given);
  const id = derivedId('git', memberId, name);
  const old = (await findAccounts(db, memberId)).find((account) => account.id === id);
  if (old && new URL(old.url).host !== given.host)
    throw new Refusal('conflict', `${old.url} is connected, and both would keep their token in ${name}.`);
  const kind = input.kind ?? WELL_KNOWN[given.host] ?? old?.kind;
  if (!kind) throw new Refusal('invalid', `Say which kind of host ${given.host} is: github, gitlab or gitea.`);

  const profile = await readProfile(deps, actor, { kind, url, token: input.token });
  const user = await db.selectFrom('users').selectAll().where('id', '=', actor.userId).executeTakeFirstOrThrow();
  const kept = old?.login === profile.login ? old : undefined;
  const account = {
    kind,
    url,
    login: oneLine(profile.login),
    authorName: oneLine(input.authorName ?? kept?.authorName ?? (profile.name || profile.login)),
    authorEmail: oneLine(input.authorEmail ?? kept?.authorEmail ?? (profile.email || user.email)),
    connectedAt: now,
  };
  const places = [url, HOSTS[kind].apiRoot(new URL(url))];
  const hosts = [...new Set(places.map((place) => showDestination(destinationOf(new URL(place)))))];
  await db.transaction().execute(async (tx) => {
    const reach = { hosts, headers: ['authorization'], allowHttp: false };
    const secret = await setSecret(tx, config, actor, { scope: 'member', name, value: input.token, ...reach });
    await tx
      .insertInto('gitAccounts')
      .values({ id, memberId, secretId: secret.id, ...account })
      .onConflict((conflict) => conflict.column('id').doUpdateSet(account))
      .execute();
    await recordAudit(tx, { ...actor, action: 'git.connected', target: url, details: { kind, login: account.login } });
  });
  return describe(await getAccount(db, actor, id));
}

/** Fails, with the cause, unless the host still takes the token. */
export async function checkGitAccount(deps: GitDeps, actor: Actor, id: string): Promise<GitAccount> {
  const account = await getAccount(deps.db, actor, id);
  await readProfile(deps, actor, { ...account, token: tokenOf(deps, account) });
  return describe(account);
}

export async function disconnectGitAccount(db: Database, actor: Actor, id: string): Promise<void> {
  const { secretName: name, url } = await getAccount(db, actor, id);
  await db.transaction().execute(async (tx) => {
    await deleteSecret(tx, actor, { scope: 'member', name });
    await recordAudit(tx, { ...actor, action: 'git.disconnected', target: url });
  });
}

async function getAccount(db: Database, actor: Actor, id: string): Promise<StoredAccount> {
  requireRole(actor, 'member', 'use git hosts');
  requireFullScope(actor, 'manage git hosts');
  const account = (await findAccounts(db, actor.memberId)).find((found) => found.id === id);
  if (!account) throw notFound('git account', id);
  return account;
}

function readProfile(
  deps: GitDeps,
  { workspaceId, memberId }: Actor,
  credentials: { kind: GitHostKind; url: string; token: string },
): Promise<Profile> {
  const api = openHostApi({ fetch: guardedFetch(deps, { workspaceId, memberId }) }, credentials);
  return HOSTS[credentials.kind].profile(api, new URL(credentials.url));
}

function secretNameOf({ host }: URL): string {
  return `${TOKEN_PREFIX}${host.toUpperCase().replaceAll(/\W/g, '_')}`.slice(0, 128);
}

function oneLine(text: string): string {
  return storable(truncate(text.replaceAll(/\p{Cc}+/gu, ' '), 254));
}

function describe(account: StoredAccount): GitAccount {
  const { id, kind, url, login, authorName, authorEmail, secretName, connectedAt, lastUsedAt } = account;
  return { id, kind, url, login, authorName, authorEmail, secretName, connectedAt, lastUsedAt };
}
