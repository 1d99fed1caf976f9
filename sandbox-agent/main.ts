import { randomUUID } from 'node:crypto';
import { access } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { PROTOCOL_VERSION, WORKSPACE } from '../contracts/sandbox-protocol-constants.ts';
import type { Hello } from '../contracts/sandbox-protocol.ts';
import { browserRoutes } from './browser/routes.ts';
import { commandRoutes } from './commands/routes.ts';
import { writerRoutes } from './commands/writers.ts';
import { createTunnel } from './egress/tunnel.ts';
import { commandEnvironment } from './environment.ts';
import { fileRoutes } from './files/routes.ts';
import { guideRoutes } from './guides.ts';
import { createJournal } from './journal.ts';
import { startGuard } from './limits/guard.ts';
import { needRoutes } from './needs.ts';
import { portRoutes } from './ports.ts';
import { programRoutes } from './programs.ts';
import { createAgentServer } from './server.ts';
import { snapshotRoutes } from './snapshots/routes.ts';
import { terminalRoutes } from './terminals/routes.ts';

const LAST_REPLY_MS = 1000;

const { values: options } = parseArgs({
  options: {
    'listen-fd': { type: 'string' },
    'listen-name': { type: 'string' },
    processes: { type: 'string' },
    'memory-mb': { type: 'string' },
    'disk-mb': { type: 'string' },
    cpus: { type: 'string', default: '1' },
  },
});

// Neither `pkill node` nor a polite signal to every process is meant for us. SIGUSR1 would open Node's debugger.
process.title = 'perdure';
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2']) process.on(signal, () => {});

// Starts Node's thread pool now. Failing to start it later, at the limit on processes, would be fatal.
await access(WORKSPACE);

Object.assign(process.env, commandEnvironment(process.env.PATH, Number(options.cpus)));
const hello: Hello = { protocol: PROTOCOL_VERSION, bootId: randomUUID() };
const journal = createJournal(() => setTimeout(() => process.exit(), LAST_REPLY_MS));
const tunnel = createTunnel();
const guard = startGuard({
  processes: Number(options.processes),
  memoryMb: Number(options['memory-mb']),
  diskMb: Number(options['disk-mb']),
});

const server = createAgentServer({
  'GET /hello': () => hello,
  ...commandRoutes(journal, guard, tunnel.mendTrust),
  ...guard.routes,
  ...programRoutes(tunnel.mendTrust),
  ...tunnel.routes,
  ...needRoutes(),
  ...portRoutes,
  ...writerRoutes,
  ...terminalRoutes(tunnel.mendTrust),
  ...fileRoutes(journal),
  ...guideRoutes(),
  ...browserRoutes(journal, tunnel.mendTrust),
  ...snapshotRoutes(WORKSPACE),
});
// An abstract socket has no file that a command could delete.
server.listen(options['listen-fd'] ? { fd: Number(options['listen-fd']) } : { path: `\0${options['listen-name']}` });
