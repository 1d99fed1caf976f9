import { constants, type Http2Stream } from 'node:http2';
import type { ErrorCode } from '../../../contracts/errors.ts';
import { deriveSecret, type KeySettings } from '../../secrets/encryption.ts';

// How an API process reaches the worker that holds a sandbox: HTTP/2 inside TLS with a pre-shared key. Each side
// proves that it has the installation's encryption key, so there is no certificate to issue.

export const LINK_TLS = {
  minVersion: 'TLSv1.3',
  ciphers: 'TLS_AES_128_GCM_SHA256',
  ALPNProtocols: ['h2'] as string[],
} as const;
export const LINK_PING_MS = 2000;

/** The body of a reply that is not a 200. With `elsewhere`, another host has taken the sandbox. */
export interface LinkFailure {
  code: ErrorCode | 'elsewhere';
  message: string;
}

/** One for each host, so that an address that has passed to another worker is not mistaken for it. */
export function linkKey(settings: KeySettings, hostId: string): Buffer {
  return Buffer.from(deriveSecret(settings, `the link to ${hostId}`), 'base64url');
}

/** Each direction ends by itself, and a side that breaks takes the other with it. */
export function splice(one: Http2Stream, other: Http2Stream): void {
  for (const [from, to] of [[one, other] as const, [other, one] as const]) {
    const follow = (): void => to.resume().close(from.rstCode ? constants.NGHTTP2_CANCEL : undefined);
    from.on('error', () => {}).on('close', follow);
    if (from.destroyed) follow();
    else from.pipe(to);
  }
}
