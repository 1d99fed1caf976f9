import { OAuthError, refreshAuthorization } from '@modelcontextprotocol/client';
import { guardedFetch } from '../../egress/fetch.ts';
import { updateRow } from '../../platform/database.ts';
import { isOutage, messageOf, Refusal } from '../../platform/errors.ts';
import { truncate } from '../../platform/text.ts';
import { createRedactor } from '../../secrets/redactor.ts';
import type { Access } from '../access.ts';
import { openCredentials, refreshTimeOf, sealCredentials, secretsOf, type OAuthCredentials } from '../credentials.ts';
import type { ConnectorDeps } from '../mcp/link.ts';

const TIMEOUT_MS = 20_000;
const FINAL = new Set(['invalid_grant', 'invalid_client', 'unauthorized_client', 'invalid_request', 'invalid_scope']);

/**
 * Newer credentials than these, or undefined if only a new sign-in helps. The grant's row stays locked meanwhile:
 * a server that rotates refresh tokens takes a second use of one for theft, and ends the grant.
 */
export function refreshGrant(
  deps: ConnectorDeps,
  { name, grantId, workspaceId }: Access,
  stale: OAuthCredentials,
): Promise<OAuthCredentials | undefined> {
  const { db, config } = deps;
  return db.transaction().execute(async (tx) => {
    const row = await tx
      .selectFrom('connectorGrants')
      .select(['id as grantId', 'encryptedCredentials'])
      .where('id', '=', grantId)
      .forNoKeyUpdate()
      .executeTakeFirst();
    const stored = row && openCredentials(config, row);
    if (!row || stored?.kind !== 'oauth') return undefined;
    if (stored.tokens.access_token !== stale.tokens.access_token) return stored;
    if (!stored.tokens.refresh_token) return undefined;

    // On this transaction's connection: those who wait for the lock may hold all the others.
    const fetch = guardedFetch({ ...deps, db: tx }, { workspaceId });
    try {
      const tokens = await refreshAuthorization(stored.discovery.authorizationServerUrl, {
        metadata: stored.discovery.authorizationServerMetadata,
        clientInformation: stored.client,
        refreshToken: stored.tokens.refresh_token,
        resource: stored.resource,
        // Not the caller's signal: an answer that is dropped loses the only valid refresh token.
        fetchFn: (url, init) => fetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) }),
      });
      const fresh = { ...stored, tokens, refreshAt: refreshTimeOf(tokens) };
      await updateRow(tx, 'connectorGrants', row.grantId, {
        encryptedCredentials: sealCredentials(config, row.grantId, fresh),
      });
      return fresh;
    } catch (error) {
      if (error instanceof OAuthError && FINAL.has(error.code)) return undefined;
      if (isOutage(error)) throw error;
      const cause = truncate(createRedactor(secretsOf(stored), []).text(messageOf(error)), 300);
      throw new Refusal('invalid', `The sign-in to ${name} could not be renewed just now. ${cause}`);
    }
  });
}
