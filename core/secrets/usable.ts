import type { SecretScope } from '../../contracts/secrets.ts';
import type { Database, Row } from '../platform/database.ts';
import { derivedId } from '../platform/ids.ts';
import { decrypt, readIfIntact, type Cell, type KeySettings } from './encryption.ts';

export type StoredSecret = Row<'secrets'>;

/** What decides which secrets a sandbox gets. */
export interface SandboxOwner {
  id: string;
  workspaceId: string;
  ownerKind: string;
  ownerId: string;
}

const WIDEST_FIRST: SecretScope[] = ['organization', 'workspace', 'member'];

export const secretCell = (id: string): Cell => ({ table: 'secrets', column: 'encryptedValue', id });

/** Those of the organization, the workspace and the member, in that order. */
export async function findSecrets(
  db: Database,
  { workspaceId, memberId }: { workspaceId: string; memberId?: string | null },
): Promise<StoredSecret[]> {
  const organization = db.selectFrom('workspaces').select('organizationId').where('id', '=', workspaceId);
  const member = db
    .selectFrom('members')
    .select('id')
    .where('id', '=', memberId ?? '')
    .where('removedAt', 'is', null);
  const rows = await db
    .selectFrom('secrets')
    .selectAll()
    .where((eb) => eb('ownerId', 'in', [organization, eb.val(workspaceId), member]))
    .orderBy('name')
    .execute();
  return rows.sort((a, b) => WIDEST_FIRST.indexOf(a.scope) - WIDEST_FIRST.indexOf(b.scope));
}

/** One of each name. Only a member's own sandbox gets theirs: in any other, someone else could use them. */
export function secretsFor({ ownerKind, ownerId }: SandboxOwner, found: StoredSecret[]): StoredSecret[] {
  const admitted = found.filter(
    (secret) => secret.scope !== 'member' || (ownerKind === 'member' && secret.ownerId === ownerId),
  );
  return [...new Map(admitted.map((secret) => [secret.name, secret])).values()];
}

/** Only this sandbox's proxy knows it. It outlasts a change of value or key, so files that hold it keep working. */
export function placeholderOf(sandboxId: string, name: string): string {
  return derivedId('perdure_secret', sandboxId, name);
}

/** The variables for a command. PERDURE_SECRETS tells the model what the others are good for. */
export function secretVariables(sandbox: SandboxOwner, found: StoredSecret[]): Record<string, string> {
  const secrets = secretsFor(sandbox, found);
  const uses = secrets.map(
    ({ name, hosts, headers, allowHttp }) =>
      `${name}: in the header ${headers.join(' or ')}, over ${allowHttp ? 'HTTP or HTTPS' : 'HTTPS'} to ${hosts.join(', ')}`,
  );
  const placeholders = secrets.map(({ name }) => [name, placeholderOf(sandbox.id, name)] as const);
  return { ...Object.fromEntries(placeholders), PERDURE_SECRETS: uses.join('\n') || 'There are none.' };
}

/** Undefined if no key opens it, which must not stop work that does not need it. */
export function valueOf(keys: KeySettings, { id, encryptedValue }: StoredSecret): string | undefined {
  return readIfIntact(() => decrypt(keys, secretCell(id), encryptedValue));
}
