import { createSocket } from 'node:dgram';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { required, type Config } from '../../platform/config.ts';

const LOOPBACK = '127.0.0.1';

/**
 * Where API processes find this worker. They reach the database too, so by default it is this machine's address on the
 * way there: loopback for an installation on one machine.
 */
export async function findOwnHost(config: Config): Promise<string> {
  if (config.PERDURE_WORKER_HOST) return config.PERDURE_WORKER_HOST;
  const database = URL.parse(required(config, 'DATABASE_URL'))?.hostname.replace(/^\[|\]$/g, '');
  // A Unix socket's folder.
  if (!database || database.startsWith('%')) return LOOPBACK;
  const { address, family } = await lookup(database);
  await using socket = createSocket(family === 6 ? 'udp6' : 'udp4');
  // For UDP this only chooses the route. Nothing is sent.
  socket.connect(1, address);
  await once(socket, 'connect');
  return socket.address().address;
}
