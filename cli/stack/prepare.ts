import { setTimeout as sleep } from 'node:timers/promises';
import { refuseUnfinishedRestore } from '../../core/backup/unfinished.ts';
import { required, type Config } from '../../core/platform/config.ts';
import { openDatabase } from '../../core/platform/database.ts';
import { codeOf, isOutage, messageOf, Refusal } from '../../core/platform/errors.ts';
import { refuseForeignDatabase } from '../../core/platform/foreign-database.ts';
import { migrate } from '../../core/platform/migrate.ts';
import { openObjectStore } from '../../core/platform/objects.ts';
import { isRevokedKey } from '../../core/tenancy/api-keys.ts';
import { ensureLocalOwner } from '../../core/tenancy/local-owner.ts';
import { generateApiKey } from '../../core/tenancy/tokens.ts';
import type { Report } from '../output.ts';
import { ensureSecrets, secretsFile, writeJson } from './home.ts';
import { acceptsConnections } from './ports.ts';

// Services that are started together, as by Compose, come up in any order.
const PATIENCE_MS = 15_000;

/** A service as messages name it: never with its password. */
export interface Dependency {
  name: string;
  settings: string;
}

export function databaseOf(config: Config): Dependency {
  const url = URL.parse(required(config, 'DATABASE_URL'));
  if (!url || !/^postgres(ql)?:$/.test(url.protocol)) {
    throw new Refusal('invalid', 'DATABASE_URL must look like postgres://user:password@host:5432/database.');
  }
  return { name: `the database at ${url.host}${url.pathname}`, settings: 'DATABASE_URL' };
}

export function bucketOf(config: Config): Dependency {
  return {
    name: `the bucket ${config.S3_BUCKET} at ${new URL(required(config, 'S3_ENDPOINT')).origin}`,
    settings: 'S3_ENDPOINT, S3_ACCESS_KEY_ID, S3_SECRET_ACCESS_KEY, S3_BUCKET and S3_REGION',
  };
}

export function temporalOf(config: Config): Dependency {
  return { name: `Temporal at ${required(config, 'TEMPORAL_ADDRESS')}`, settings: 'TEMPORAL_ADDRESS' };
}

export function cannotUse({ name, settings }: Dependency, cause: unknown): Refusal {
  const reason = (messageOf(cause) || codeOf(cause) || 'no reason given').replace(/\.$/, '');
  return new Refusal('unavailable', `Perdure cannot use ${name}: ${reason}. Check ${settings}.`, { cause });
}

export async function dialTemporal(config: Config): Promise<void> {
  const [, host, port = '7233'] = /^\[?([^/]+?)\]?(?::(\d+))?$/.exec(required(config, 'TEMPORAL_ADDRESS')) ?? [];
  if (!host || Number(port) > 65_535) throw new Refusal('invalid', 'the address must look like host:7233');
  if (!(await acceptsConnections(host, Number(port)))) throw new Refusal('unavailable', 'nothing answers there');
}

export function reachTemporal(config: Config, report: Report): Promise<void> {
  return patiently(temporalOf(config), report, () => dialTemporal(config));
}

export function prepareBucket(config: Config, report: Report): Promise<void> {
  return patiently(bucketOf(config), report, () => openObjectStore(config).ensureBucket());
}

export async function prepareDatabase(config: Config, report: Report): Promise<void> {
  const [dependency, url] = [databaseOf(config), required(config, 'DATABASE_URL')];
  await using db = openDatabase(url);
  await patiently(dependency, report, async () => {
    await refuseUnfinishedRestore(db);
    await refuseForeignDatabase(db);
    await migrate(url);
  });
}

/** Makes the key in this home's secrets the local owner's. One that was revoked is replaced, never brought back. */
export async function admitOwner(config: Config, report: Report): Promise<void> {
  await prepareDatabase(config, report);
  const home = config.PERDURE_HOME;
  await using db = openDatabase(required(config, 'DATABASE_URL'));
  await patiently(databaseOf(config), report, async () => {
    if (await isRevokedKey(db, ensureSecrets(home).ownerKey)) {
      writeJson(secretsFile(home), { ...ensureSecrets(home), ownerKey: generateApiKey() });
    }
    await ensureLocalOwner(db, ensureSecrets(home).ownerKey);
  });
}

async function patiently(dependency: Dependency, report: Report, work: () => Promise<unknown>): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  for (let attempt = 1; ; attempt++) {
    try {
      await work();
      return;
    } catch (error) {
      if (error instanceof Refusal && error.code === 'conflict') throw error;
      if (!isOutage(error) || performance.now() > deadline) throw cannotUse(dependency, error);
      if (attempt === 1) report(`Waiting for ${dependency.name}`);
      await sleep(250);
    }
  }
}
