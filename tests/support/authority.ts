import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';
import { loadAuthority } from '../../core/egress/proxy/authority.ts';

/** Signs for the local servers that play outside services over TLS. One serves all test files. */
export const authority = await loadAuthority(inject('homesFolder'));

/** An installation with these settings trusts them, as the shared one does. */
export const TRUSTING = { NODE_EXTRA_CA_CERTS: join(inject('homesFolder'), `authority-${process.pid}.pem`) };
writeFileSync(TRUSTING.NODE_EXTRA_CA_CERTS, authority.certificate);
