import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Client, Reencryption } from '../../client/index.ts';
import { loadConfig } from '../../core/platform/config.ts';
import { withFileLock } from '../../launcher/lock.js';
import type { Report } from '../output.ts';
import { stopApplications } from './down.ts';
import { ensureSecrets, generateEncryptionKey, secretsFile, writeJson } from './home.ts';
import { untilHealthy } from './index.ts';
import { describeDrift } from './state.ts';

/** Every value stays readable whenever this is interrupted: the new key is stored first, and the old ones go last. */
export async function rotateKey(client: Client, report: Report): Promise<Reencryption> {
  const config = loadConfig();
  const home = config.PERDURE_HOME;
  if (process.env.PERDURE_URL || config.PERDURE_ENCRYPTION_KEYS) {
    report("Using the first of the server's PERDURE_ENCRYPTION_KEYS. After this, the others can be removed.");
    return client.secrets.reencrypt();
  }
  const drift = describeDrift(config, (name) => name === 'PERDURE_ENCRYPTION_KEYS');
  if (drift) throw new Error(drift);

  const storeKeys = (encryptionKeys: string[]): void =>
    writeJson(secretsFile(home), { ...ensureSecrets(home), encryptionKeys });
  return withFileLock(`${secretsFile(home)}.lock`, async () => {
    const key = generateEncryptionKey();
    const [old, retired] = [ensureSecrets(home).encryptionKeys, join(home, 'retired-keys.txt')];
    // A backup without its keys would otherwise lose its secrets for good.
    appendFileSync(retired, `${old.join('\n')}\n`, { mode: 0o600, flush: true });
    storeKeys([key, ...old]);
    report('Restarting the API and the worker with a new key. Runs go on.');
    await stopApplications(home);
    await untilHealthy(config, report);
    const outcome = await client.secrets.reencrypt();
    if (outcome.problems.length === 0) storeKeys([key]);
    report(`Back up ${secretsFile(home)} again. An older backup needs an older key: those are in ${retired}.`);
    return outcome;
  });
}
