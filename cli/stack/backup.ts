import { existsSync } from 'node:fs';
import { describeUnsaved } from '../../contracts/unsaved-words.ts';
import type { Manifest } from '../../core/backup/format.ts';
import { restoreBackup } from '../../core/backup/restore.ts';
import { takeBackup } from '../../core/backup/take.ts';
import { verifyBackup, type Backup } from '../../core/backup/verify.ts';
import { listUnsavedSandboxes } from '../../core/monitoring/unsaved-work.ts';
import { loadConfig, required, type Config } from '../../core/platform/config.ts';
import { openDatabase } from '../../core/platform/database.ts';
import { Refusal } from '../../core/platform/errors.ts';
import { openObjectStore } from '../../core/platform/objects.ts';
import type { Services } from '../../core/platform/services.ts';
import { idOfKey, keysOf, missingKeys } from '../../core/secrets/encryption.ts';
import { tryLock, unlock } from '../../launcher/lock.js';
import { printable, type Report } from '../output.ts';
import { stopProcesses } from './down.ts';
import { createHome, ensureSecrets, processFile, secretsFile, writeJson } from './home.ts';
import { untilHealthy } from './index.ts';
import { startService, type Settings } from './service.ts';
import { readState } from './state.ts';
import { embeddedServices } from './supervisor.ts';

export { verifyBackup };

function openStores(connections: Settings = {}): Pick<Services, 'db' | 'objects' | 'config'> & AsyncDisposable {
  const config = loadConfig({ ...process.env, ...connections });
  const db = openDatabase(required(config, 'DATABASE_URL'));
  return { config, db, objects: openObjectStore(config), [Symbol.asyncDispose]: () => db.destroy() };
}

export async function backUp(folder: string, includeKeys: boolean, report: Report): Promise<Manifest> {
  const config = loadConfig();
  const home = config.PERDURE_HOME;
  const isExternal = hasExternalStores(config);
  if (!isExternal) {
    requireLocalInstallation(home);
    await untilHealthy(config, report);
  }
  const keys = config.PERDURE_ENCRYPTION_KEYS ?? ensureSecrets(home).encryptionKeys.join();
  await using stores = openStores({ ...(!isExternal && readState(home)?.connections), PERDURE_ENCRYPTION_KEYS: keys });
  const manifest = await takeBackup(stores, { folder, includeKeys }, report);
  for (const sandbox of await listUnsavedSandboxes(stores.db)) {
    report(`Not in this backup: ${printable(describeUnsaved(sandbox))}`);
  }
  if (includeKeys) report('The backup holds the encryption key, so whoever reads it can read the secrets.');
  else {
    const own = config.PERDURE_ENCRYPTION_KEYS ? 'PERDURE_ENCRYPTION_KEYS' : `encryptionKeys in ${secretsFile(home)}`;
    const place = missingKeys(keysOf(stores.config), manifest.keyIds).length > 0 ? "the server's key" : own;
    report(`Its secrets need the encryption key, which is not in it. Keep a copy of ${place} elsewhere.`);
  }
  return manifest;
}

const hasExternalStores = (config: Config): boolean => Boolean(config.DATABASE_URL && config.S3_ENDPOINT);

/** Or a new, empty installation would be started, and its backup taken for the real one. */
function requireLocalInstallation(home: string): void {
  const advice = 'Run it where the installation is, with its PERDURE_HOME, or with its DATABASE_URL and S3_… settings.';
  if (process.env.PERDURE_URL)
    throw new Refusal('invalid', `A backup is not taken through the server that PERDURE_URL names. ${advice}`);
  if (!existsSync(secretsFile(home))) throw new Refusal('invalid', `${home} holds nothing to back up. ${advice}`);
}

/** Leaves the installation down. Returns how many runs were open. */
export async function restore(folder: string, withoutKeys: boolean, report: Report): Promise<number> {
  const config = loadConfig();
  const home = config.PERDURE_HOME;
  report('Checking the backup');
  const backup = await verifyBackup(folder);
  const keys = chooseKeys(config, backup, withoutKeys);

  createHome(home);
  await using cleanUp = new AsyncDisposableStack();
  // With external ones the home is not locked: under Compose, a supervisor in another container would seem dead.
  await using stores = openStores(hasExternalStores(config) ? {} : await startStores(config, cleanUp, report));
  // Behind the home's own key, so that a home which turns out not to be empty goes on as before.
  const secrets = ensureSecrets(home);
  writeJson(secretsFile(home), { ...secrets, encryptionKeys: [...new Set([...secrets.encryptionKeys, ...keys])] });
  return await restoreBackup(stores, backup, report);
}

async function startStores(config: Config, cleanUp: AsyncDisposableStack, report: Report): Promise<Settings> {
  const home = config.PERDURE_HOME;
  const lock = processFile(home, 'supervisor');
  if (!tryLock(lock)) throw new Refusal('conflict', `Perdure is running in ${home}. Restore into a new PERDURE_HOME.`);
  cleanUp.defer(() => unlock(lock));
  cleanUp.defer(() => stopProcesses(home));
  const services = (await embeddedServices(config, report)).filter(({ name }) => name !== 'temporal');
  const started = await Promise.all(services.map((service) => startService(home, service)));
  return Object.fromEntries(started.flatMap(({ provides }) => Object.entries(provides)));
}

/** Those that the backup needs, to be kept in the home. */
function chooseKeys(config: Config, { manifest, keys }: Backup, withoutKeys: boolean): string[] {
  // The setting replaces the home's keys, so where it is given, only it counts.
  const known = config.PERDURE_ENCRYPTION_KEYS ? keysOf(config) : keys;
  const missing = missingKeys(known, manifest.keyIds);
  if (missing.length === 0 || withoutKeys) return known.filter((key) => manifest.keyIds.includes(idOfKey(key)));
  throw new Refusal(
    'invalid',
    `The backup's secrets are encrypted with the key ${missing.join(', ')}, which is missing. Put it in ` +
      "PERDURE_ENCRYPTION_KEYS (it is in the old home's secrets.json), or pass --without-keys and set each secret again.",
  );
}
