import type { OAuthClientMetadata } from '@modelcontextprotocol/client';
import { publicUrl } from '../../platform/addresses.ts';
import type { Config } from '../../platform/config.ts';

/** The console's page. It finishes the sign-in as whoever is signed in there. */
export function redirectUrlOf(config: Config): string {
  return `${publicUrl(config)}/settings/connectors`;
}

export function clientMetadataOf(config: Config): OAuthClientMetadata {
  return {
    client_name: 'Perdure',
    redirect_uris: [redirectUrlOf(config)],
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
  };
}
