import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createHome } from '../cli/stack/home.ts';
import { startService, stopService } from '../cli/stack/service.ts';
import { minio } from '../cli/stack/services/minio.ts';
import { postgres } from '../cli/stack/services/postgres.ts';
import { loadConfig } from '../core/platform/config.ts';
import { openDatabase } from '../core/platform/database.ts';
import { newId } from '../core/platform/ids.ts';
import { createLogger } from '../core/platform/log.ts';
import { migrate } from '../core/platform/migrate.ts';
import { openObjectStore } from '../core/platform/objects.ts';
import { connectAgent } from '../core/sandboxes/agent-connection.ts';
import { DEFAULT_LIMITS } from '../core/sandboxes/backends/backend.ts';
import { chooseBackend } from '../core/sandboxes/backends/index.ts';
import { bindCall } from '../core/sandboxes/call-sandbox.ts';
import { forkSnapshot, restoreSnapshot, takeSnapshot, type Snapshot } from '../core/snapshots/index.ts';
import { ensureLocalOwner } from '../core/tenancy/local-owner.ts';
import { generateApiKey } from '../core/tenancy/tokens.ts';
import { ensureBuilt } from '../launcher/clone.js';
import { ensurePrograms } from '../launcher/programs.js';

export interface Cost {
  ms: number;
}

export interface BenchSandbox {
  /** /workspace as the host sees it. */
  folder: string;
  snapshot(): Promise<Cost & { snapshot: Snapshot }>;
  /** Makes this sandbox a fork of the snapshot. */
  restore(snapshot: Snapshot): Promise<Cost>;
  agentPeakBytes(): Promise<number>;
  destroy(): Promise<void>;
}

export interface Rig {
  home: string;
  sandbox(): Promise<BenchSandbox>;
  restic(repository: string, ...args: string[]): Promise<Cost>;
}

/** Postgres, MinIO and bubblewrap sandboxes in a folder of their own, all gone afterwards. */
export async function withRig<Result>(
  report: (text: string) => void,
  use: (rig: Rig) => Promise<Result>,
): Promise<Result> {
  await ensureBuilt(report);
  const [services, programs] = [await ensurePrograms('services', report), await ensurePrograms('bench', report)];
  await using cleanUp = new AsyncDisposableStack();
  const home = cleanUp.adopt(await mkdtemp(join(tmpdir(), 'perdure-bench-')), (path) => rm(path, { recursive: true }));
  createHome(home);
  const settings: Record<string, string> = { PERDURE_HOME: home, PERDURE_SANDBOX: 'bubblewrap', S3_BUCKET: 'bench' };
  for (const service of [postgres(home, services), minio(home, services)]) {
    cleanUp.defer(() => stopService(home, service.name));
    Object.assign(settings, (await startService(home, service)).provides);
  }
  const { DATABASE_URL = '', S3_ENDPOINT, S3_ACCESS_KEY_ID, S3_SECRET_ACCESS_KEY } = settings;
  await migrate(DATABASE_URL);
  const db = cleanUp.adopt(openDatabase(DATABASE_URL, createLogger('bench')), (opened) => opened.destroy());
  const deps = { db, objects: openObjectStore(loadConfig(settings)) };
  await deps.objects.ensureBucket();
  const { workspaceId } = await ensureLocalOwner(db, generateApiKey());
  const backend = await chooseBackend(loadConfig(settings));

  async function sandbox(): Promise<BenchSandbox> {
    const id = newId('sbx');
    await db
      .insertInto('sandboxes')
      .values({ id, workspaceId, storeId: id, ownerKind: 'conversation', ownerId: id })
      .execute();
    cleanUp.defer(() => backend.destroy(id));
    await backend.start({ id, limits: DEFAULT_LIMITS }, report);
    const connection = cleanUp.adopt(await connectAgent(backend, id), (opened) => opened.close());
    const binding = { signal: new AbortController().signal, onOutput() {}, environment: {}, commandTimeoutSeconds: 60 };
    const agentStatus = async (): Promise<string> =>
      (await bindCall(connection, { ...binding, callId: newId('call') }).bash('cat /proc/$PPID/status')).output;

    const request = { workspaceId, storeId: id, sandboxId: id, connection, quotaBytes: 2 ** 40, async commit() {} };
    return {
      folder: join(home, 'sandboxes', id, 'workspace'),
      async snapshot() {
        const { value, ...cost } = await measure(() => takeSnapshot(deps, request).stored);
        return { ...cost, snapshot: value };
      },
      async restore({ id: snapshotId, storeId }) {
        await db.transaction().execute((tx) => forkSnapshot(tx, { snapshotId, sandboxId: id }));
        request.storeId = storeId;
        return measure(() => restoreSnapshot(deps, { snapshotId, connection }));
      },
      agentPeakBytes: async () => Number(/VmHWM:\s*(\d+)/.exec(await agentStatus())?.[1]) * 1024,
      destroy: () => backend.destroy(id),
    };
  }

  async function restic(repository: string, ...args: string[]): Promise<Cost> {
    const env = {
      HOME: home,
      RESTIC_REPOSITORY: `s3:${S3_ENDPOINT}/bench/${repository}`,
      RESTIC_PASSWORD: 'bench',
      AWS_ACCESS_KEY_ID: S3_ACCESS_KEY_ID,
      AWS_SECRET_ACCESS_KEY: S3_SECRET_ACCESS_KEY,
    };
    return measure(() => promisify(execFile)(join(programs, 'bin/restic'), ['--quiet', ...args], { env }));
  }

  // The services and sandboxes run in sessions of their own, and would outlive an interrupted run.
  const interrupt = (): void => void cleanUp.disposeAsync().finally(() => process.exit(130));
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  cleanUp.defer(() => void process.off('SIGINT', interrupt).off('SIGTERM', interrupt));
  return await use({ home, sandbox, restic });
}

async function measure<Value>(work: () => Promise<Value>): Promise<Cost & { value: Value }> {
  const start = performance.now();
  const value = await work();
  return { value, ms: performance.now() - start };
}
