import { fork } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline, type Duplex } from 'node:stream';
import { createHome, generateEncryptionKey } from '../cli/stack/home.ts';
import { startService, stopService } from '../cli/stack/service.ts';
import { postgres } from '../cli/stack/services/postgres.ts';
import { NetworkRules } from '../contracts/network.ts';
import { PROXY_PORT } from '../contracts/sandbox-protocol-constants.ts';
import { SetSecret } from '../contracts/secrets.ts';
import { HOST_MACHINE } from '../core/egress/destination.ts';
import { systemNetwork, trusting } from '../core/egress/network.ts';
import { createAuthority, openAuthority } from '../core/egress/proxy/authority.ts';
import { loadConfig, required } from '../core/platform/config.ts';
import { openDatabase } from '../core/platform/database.ts';
import { newId } from '../core/platform/ids.ts';
import { createLogger } from '../core/platform/log.ts';
import { migrate } from '../core/platform/migrate.ts';
import { connectAgent, type AgentConnection } from '../core/sandboxes/agent-connection.ts';
import { DEFAULT_LIMITS } from '../core/sandboxes/backends/backend.ts';
import { chooseBackend } from '../core/sandboxes/backends/index.ts';
import { bindCall } from '../core/sandboxes/call-sandbox.ts';
import { attachEgress, serveConnections } from '../core/sandboxes/egress.ts';
import { place, renewLease } from '../core/sandboxes/placement.ts';
import { ensureSandbox } from '../core/sandboxes/sandboxes.ts';
import { setSecret } from '../core/secrets/secrets.ts';
import { saveSetting } from '../core/settings/save.ts';
import { ensureLocalOwner } from '../core/tenancy/local-owner.ts';
import { generateApiKey } from '../core/tenancy/tokens.ts';
import { ensurePrograms } from '../launcher/programs.js';
import { interleave, type Figure, type Report } from './figures.ts';

const MEGABYTES = 250;
const ROUNDS = 7;
const DOWNLOADS = [
  { name: 'HTTP', scheme: 'http', server: 'plain' },
  { name: 'HTTPS', scheme: 'https', server: 'secure' },
  { name: "HTTPS from a secret's host", scheme: 'https', server: 'secret' },
] as const;

type Ports = Record<(typeof DOWNLOADS)[number]['server'], number>;

/** curl in a sandbox: through the proxy, and through the same stream joined straight to the server. */
export async function benchProxy(report: Report): Promise<Figure[]> {
  await using cleanUp = new AsyncDisposableStack();
  const home = cleanUp.adopt(await mkdtemp(join(tmpdir(), 'perdure-bench-')), (path) => rm(path, { recursive: true }));
  createHome(home);
  cleanUp.defer(() => stopService(home, 'postgres'));
  const { provides } = await startService(home, postgres(home, await ensurePrograms('services', report)));
  const own = {
    PERDURE_HOME: home,
    PERDURE_NETWORK_REACH: 'loopback',
    PERDURE_ENCRYPTION_KEYS: generateEncryptionKey(),
  };
  const config = loadConfig({ PERDURE_SANDBOX: 'bubblewrap', ...process.env, ...provides, ...own });
  await migrate(required(config, 'DATABASE_URL'));
  const db = openDatabase(required(config, 'DATABASE_URL'), createLogger('bench'));
  cleanUp.defer(() => db.destroy());

  const authority = openAuthority(await createAuthority());
  const server = cleanUp.adopt(fork(join(import.meta.dirname, 'download-server.ts')), (child) => void child.kill());
  server.send(await authority.issue(HOST_MACHINE));
  const [ports] = (await once(server, 'message')) as [Ports];

  const owner = await ensureLocalOwner(db, generateApiKey());
  await db.transaction().execute(async (tx) => {
    const allow = Object.values(ports).map((port) => `127.0.0.1:${port}`);
    await saveSetting(tx, owner, 'network', NetworkRules.parse({ allow }));
    const secret = SetSecret.parse({
      value: randomBytes(30).toString('base64url'),
      hosts: [`${HOST_MACHINE}:${ports.secret}`],
    });
    await setSecret(tx, config, owner, { ...secret, scope: 'workspace', name: 'TOKEN' });
  });

  const backend = await chooseBackend(config);
  async function start(id: string): Promise<AgentConnection> {
    cleanUp.defer(() => backend.destroy(id));
    await backend.start({ id, limits: DEFAULT_LIMITS }, report);
    return cleanUp.adopt(await connectAgent(backend, id), (connection) => connection.close());
  }
  const id = await ensureSandbox(db, { workspaceId: owner.workspaceId, ownerKind: 'member', ownerId: owner.memberId });
  const [proxied, raw] = [await start(id), await start(newId('raw'))];
  const network = { ...systemNetwork, trust: trusting(() => [authority.certificate]) };
  await renewLease(db, 'bench', 3600);
  await attachEgress({ db, config, network }, await place(db, id, 'bench'), proxied);

  let port = 0;
  await serveConnections(raw, {
    trust: { authorities: authority.certificate, authoritiesBeyondNode: '' },
    serve: (stream: Duplex) => void pipeline(stream, connect(port, '127.0.0.1'), stream, () => {}),
    [Symbol.dispose]() {},
  });

  const figures: Figure[] = [];
  for (const { name, scheme, server: kind } of DOWNLOADS) {
    report(`Downloading over ${name}`);
    port = ports[kind];
    const url = `${scheme}://${HOST_MACHINE}:${port}/${MEGABYTES}`;
    const medians = await interleave(ROUNDS, {
      ours: () => download(proxied, url),
      reference: () => download(raw, `--noproxy '*' --connect-to ::127.0.0.1:${PROXY_PORT} ${url}`),
    });
    figures.push({
      name: `${name}, through the proxy and the raw stream (${backend.name})`,
      unit: 'ms/GB',
      ...medians,
      limit: 2,
    });
  }
  return figures;
}

/** Milliseconds a gigabyte. */
async function download(connection: AgentConnection, target: string): Promise<number> {
  const binding = { callId: newId('call'), environment: {}, onOutput() {}, commandTimeoutSeconds: 300 };
  const call = bindCall(connection, { ...binding, signal: new AbortController().signal });
  const { output } = await call.bash(`curl -fsS -o /dev/null -w '%{size_download} %{time_total}' ${target}`);
  const [bytes, seconds = Number.NaN] = output.split(' ').map(Number);
  if (bytes !== MEGABYTES * 1e6) throw new Error(`The download failed: ${output}`);
  return (seconds * 1e6) / MEGABYTES;
}
