import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, messageOf, Refusal } from '../../core/platform/errors.ts';
import { generateApiKey } from '../../core/tenancy/tokens.ts';

export const PROCESS_NAMES = ['supervisor', 'api', 'worker', 'temporal', 'postgres', 'minio'] as const;
export type ProcessName = (typeof PROCESS_NAMES)[number];

export interface Secrets {
  ownerKey: string;
  postgresPassword: string;
  s3AccessKeyId: string;
  s3SecretAccessKey: string;
  /** The newest first. PERDURE_ENCRYPTION_KEYS replaces them. */
  encryptionKeys: string[];
}

export const logFile = (home: string, name: ProcessName): string => join(home, 'logs', `${name}.log`);
export const processFile = (home: string, name: ProcessName): string => join(home, 'run', `${name}.process`);
export const secretsFile = (home: string): string => join(home, 'secrets.json');
export const generateEncryptionKey = (): string => randomBytes(32).toString('hex');

export function createHome(home: string): void {
  try {
    for (const folder of ['logs', 'run']) mkdirSync(join(home, folder), { recursive: true, mode: 0o700 });
  } catch (cause) {
    const message = `${home} cannot hold Perdure's data (${messageOf(cause)}). Set PERDURE_HOME to a folder that you can write to.`;
    throw new Refusal('invalid', message, { cause });
  }
}

/** Made once. Of several processes that get here together, all end up with the first one's. */
export function ensureSecrets(home: string): Secrets {
  const path = secretsFile(home);
  const known = readJson<Secrets>(path);
  if (known) return known;
  createHome(home);
  const draft = writeDraft(path, {
    ownerKey: generateApiKey(),
    postgresPassword: randomBytes(24).toString('hex'),
    s3AccessKeyId: randomBytes(10).toString('hex'),
    s3SecretAccessKey: randomBytes(20).toString('hex'),
    encryptionKeys: [generateEncryptionKey()],
  } satisfies Secrets);
  try {
    linkSync(draft, path);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft);
  }
  return ensureSecrets(home);
}

export function readJson<T>(path: string): T | undefined {
  if (!existsSync(path)) return undefined;
  try {
    return JSON.parse(readFileSync(path, 'utf8')) as T;
  } catch (cause) {
    if (codeOf(cause) === 'ENOENT') return undefined;
    // A parser's message quotes the text, which may be a secret.
    const reason = cause instanceof SyntaxError ? 'it is not JSON' : messageOf(cause);
    throw new Refusal('damaged', `${path} cannot be read: ${reason}. Mend it, or restore it from a backup.`);
  }
}

/** A reader, or a restart after a power cut, finds the old content or the new. */
export function writeJson(path: string, value: unknown): void {
  renameSync(writeDraft(path, value), path);
}

function writeDraft(path: string, value: unknown): string {
  const draft = `${path}.${process.pid}`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(draft, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600, flush: true });
  return draft;
}
