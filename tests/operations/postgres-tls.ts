import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { createAuthority, openAuthority } from '../../core/egress/proxy/authority.ts';

/** Stands before a real Postgres and speaks only TLS, as a hosted one does. Returns the settings that reach it. */
export async function startPostgresTls(databaseUrl: string, folder: string) {
  const authority = openAuthority(await createAuthority());
  const secureContext = await authority.contextFor('localhost');
  const url = new URL(databaseUrl);
  const upstream = { host: url.hostname, port: Number(url.port) };
  const server = createServer((plain) => {
    // The first message asks for TLS, and one letter agrees.
    plain.on('error', () => {});
    plain.once('data', () => {
      plain.write('S');
      const secure = new TLSSocket(plain, { isServer: true, secureContext });
      pipeline(secure, connect(upstream), secure, () => {});
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url.host = `localhost:${(server.address() as AddressInfo).port}`;
  url.search = 'sslmode=verify-full';
  const NODE_EXTRA_CA_CERTS = join(folder, 'postgres-authority.pem');
  writeFileSync(NODE_EXTRA_CA_CERTS, authority.certificate);
  return { settings: { DATABASE_URL: url.href, NODE_EXTRA_CA_CERTS }, [Symbol.dispose]: () => void server.close() };
}
