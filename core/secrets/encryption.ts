import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { required, type Config } from '../platform/config.ts';
import type { Tables } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';

export type KeySettings = Pick<Config, 'PERDURE_ENCRYPTION_KEYS'>;

/**
 * Where a ciphertext is kept: a text column whose name starts with `encrypted`, in the row with this primary key.
 * Rotation finds its work by that prefix, and a ciphertext that is copied to another cell does not decrypt.
 * One that starts with `sealed` is under a key of its own, and is not rotated.
 */
export interface Cell {
  table: keyof Tables;
  column: `${'encrypted' | 'sealed'}${string}`;
  id: string;
}

const CIPHER = 'aes-256-gcm';
const FORMAT = 'v1';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export function encrypt(settings: KeySettings, cell: Cell, plaintext: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, derive(currentKey(settings), 'encryption', 32), nonce).setAAD(nameOf(cell));
  const sealed = Buffer.concat([nonce, cipher.update(plaintext), cipher.final(), cipher.getAuthTag()]);
  return currentPrefix(settings) + sealed.toString('base64url');
}

export function decrypt(settings: KeySettings, cell: Cell, ciphertext: string): string {
  const [format, keyId, body] = ciphertext.split('.');
  const damaged = `The encrypted value of ${cell.table} ${cell.id} has been altered. Set it again.`;
  if (format !== FORMAT || !body) throw new Refusal('damaged', damaged);
  const key = keysOf(settings).find((candidate) => idOfKey(candidate) === keyId);
  if (!key) {
    const advice = 'Add that key to PERDURE_ENCRYPTION_KEYS, or set the value again.';
    throw new Refusal(
      'damaged',
      `${cell.table} ${cell.id} is encrypted with key ${keyId}, which is missing. ${advice}`,
    );
  }
  const sealed = Buffer.from(body, 'base64url');
  try {
    const nonce = sealed.subarray(0, NONCE_BYTES);
    const decipher = createDecipheriv(CIPHER, derive(key, 'encryption', 32), nonce, { authTagLength: TAG_BYTES });
    decipher.setAAD(nameOf(cell)).setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  } catch {
    throw new Refusal('damaged', damaged);
  }
}

/** Undefined if no key opens what `read` decrypts: a value whose key was lost must still be replaceable. */
export function readIfIntact<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** How everything that the current key has encrypted begins. */
export function currentPrefix(settings: KeySettings): string {
  return `${FORMAT}.${idOfKey(currentKey(settings))}.`;
}

/** A secret for something other than storage, such as signing cookies. It changes with the current key. */
export function deriveSecret(settings: KeySettings, purpose: string): string {
  return derive(currentKey(settings), `secret for ${purpose}`, 32).toString('base64url');
}

export const keysOf = (settings: KeySettings): string[] =>
  required(settings, 'PERDURE_ENCRYPTION_KEYS')
    .split(',')
    .map((part) => part.trim());
const currentKey = (settings: KeySettings): string => keysOf(settings)[0] ?? '';
/** Names a key without revealing it. */
export const idOfKey = (key: string): string => derive(key, 'key id', 4).toString('hex');
const nameOf = ({ table, column, id }: Cell): Buffer => Buffer.from(JSON.stringify([table, column, id]));

function derive(key: string, purpose: string, bytes: number): Buffer {
  return Buffer.from(hkdfSync('sha256', key, 'perdure', purpose, bytes));
}

/** The ids among `needed` that none of `keys` has. */
export function missingKeys(keys: string[], needed: string[]): string[] {
  return needed.filter((id) => !keys.some((key) => idOfKey(key) === id));
}
