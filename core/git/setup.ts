import type { GitAccount } from '../../contracts/git.ts';
import { GIT_SETTINGS } from '../../contracts/sandbox-protocol-constants.ts';
import type { Database } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { pick } from '../platform/rows.ts';
import type { AgentConnection } from '../sandboxes/agent-connection.ts';
import { writeAside } from '../sandboxes/call-sandbox.ts';
import { placeholderOf, type StoredSecret } from '../secrets/usable.ts';
import { findAccounts, TOKEN_PREFIX } from './accounts.ts';

type Author = Pick<GitAccount, 'authorName' | 'authorEmail'>;
type Account = Pick<GitAccount, 'url' | 'login' | 'secretName'> & Author;

/** How git works for one member in one sandbox. It holds no token. */
export interface GitSetup extends Author {
  accounts: Account[];
  /** The sandbox is not the member's own, so it gets none of their accounts. */
  shared: boolean;
}

interface SetupTarget {
  memberId: string;
  sandboxId: string;
}

export const NO_TOKEN_HERE =
  "This sandbox belongs to a group conversation, a topic or a fork, where others could use a person's git token, so it has none. Private repositories and pushing need a direct conversation, or a workspace secret.";

const written = new WeakMap<AgentConnection, { key: string; done: Promise<void> }>();

export async function isOwnSandbox(db: Database, { memberId, sandboxId }: SetupTarget): Promise<boolean> {
  const found = await db
    .selectFrom('sandboxes')
    .select('id')
    .where((eb) => eb.and({ id: sandboxId, ownerKind: 'member', ownerId: memberId }))
    .executeTakeFirst();
  return found !== undefined;
}

export async function findGitSetup(db: Database, place: SetupTarget): Promise<GitSetup> {
  const [isOwn, stored, author] = await Promise.all([
    isOwnSandbox(db, place),
    findAccounts(db, place.memberId),
    db
      .selectFrom('members')
      .innerJoin('users', 'users.id', 'members.userId')
      .select(['users.name as authorName', 'users.email as authorEmail'])
      .where('members.id', '=', place.memberId)
      .executeTakeFirstOrThrow(),
  ]);
  const accounts = stored.map((account) => pick(account, ['url', 'login', 'secretName', 'authorName', 'authorEmail']));
  return { ...author, accounts, shared: !isOwn };
}

/** A person who is told that a host is not connected will connect it, and expect the same run to go on. */
export async function refreshGitSetup(
  db: Database,
  place: SetupTarget,
  setup: GitSetup,
  secrets: StoredSecret[],
): Promise<GitSetup> {
  const tokens = secrets.filter(({ scope, name }) => scope === 'member' && name.startsWith(TOKEN_PREFIX));
  return tokens.length + setup.accounts.length > 0 ? findGitSetup(db, place) : setup;
}

export function canOpenPullRequests({ accounts, shared }: GitSetup): boolean {
  return accounts.length > 0 && !shared;
}

/** For the system prompt. Someone who has connected nothing pays nothing for it: git itself says what is missing. */
export function describeGit({ accounts, shared }: GitSetup): string[] {
  if (accounts.length === 0) return [];
  if (shared) return [NO_TOKEN_HERE];
  const hosts = accounts.map(({ url, login }) => `${url} (as ${login})`).join(', ');
  return [`git is signed in to ${hosts}, and knows the author's name. Use plain addresses, and work on a branch.`];
}

/** In a shared sandbox the author differs from call to call, so it cannot stand in a file. */
export function gitVariables({ authorName, authorEmail, shared }: GitSetup): Record<string, string> {
  if (!shared) return {};
  return {
    GIT_AUTHOR_NAME: authorName,
    GIT_AUTHOR_EMAIL: authorEmail,
    GIT_COMMITTER_NAME: authorName,
    GIT_COMMITTER_EMAIL: authorEmail,
  };
}

/** Writes git's settings, anew for each run. They lie outside /workspace, so that no fork inherits them. */
export function configureGit(
  connection: AgentConnection,
  run: SetupTarget & { id: string },
  setup: GitSetup,
): Promise<void> {
  const files = settingsFiles(run.sandboxId, setup);
  const key = JSON.stringify([run.id, files]);
  const last = written.get(connection);
  if (last?.key === key) return last.done;
  const writing = files.map(([path, content]) => writeAside(connection, { callId: newId('git'), path, content }));
  const done = Promise.all(writing).then(
    () => {},
    (error: unknown) => {
      written.delete(connection);
      // On a full disk, commands must still run, to clean it.
      if (!(error instanceof Refusal)) throw error;
    },
  );
  written.set(connection, { key, done });
  return done;
}

function settingsFiles(sandboxId: string, setup: GitSetup): [path: string, content: string][] {
  if (setup.shared) return [[GIT_SETTINGS, `[perdure]\nnoToken = ${quote(NO_TOKEN_HERE)}\n`]];
  const authorFile = ({ secretName }: Account): string => `${GIT_SETTINGS}-${secretName}`;
  const hosts = setup.accounts.map((account) => hostSettings(sandboxId, account, authorFile(account)));
  return [
    ...setup.accounts.map((account): [string, string] => [authorFile(account), authorSettings(account)]),
    [GIT_SETTINGS, authorSettings(setup) + hosts.join('')],
  ];
}

function authorSettings({ authorName, authorEmail }: Author): string {
  return `[user]\nname = ${quote(authorName)}\nemail = ${quote(authorEmail)}\n`;
}

function hostSettings(sandboxId: string, { url, login, secretName }: Account, authorFile: string): string {
  const { origin, hostname } = new URL(url);
  const remotes = [`${origin}/**`, `git@${hostname}:*/**`, `ssh://git@${hostname}/**`, `ssh://git@${hostname}:*/**`];
  return [
    `[credential ${quote(origin)}]`,
    `username = ${quote(login)}`,
    `helper = perdure ${placeholderOf(sandboxId, secretName)}`,
    `[url ${quote(`${url}/`)}]`,
    `insteadOf = ${quote(`git@${hostname}:`)}`,
    `insteadOf = ${quote(`ssh://git@${hostname}/`)}`,
    `[perdure ${quote(hostname)}]`,
    `url = ${quote(url)}`,
    ...remotes.map((remote) => `[includeIf ${quote(`hasconfig:remote.*.url:${remote}`)}]\npath = ${authorFile}`),
    '',
  ].join('\n');
}

function quote(text: string): string {
  return `"${text.replaceAll(/\p{Cc}/gu, ' ').replaceAll(/["\\]/g, '\\$&')}"`;
}
