import ipaddr from 'ipaddr.js';
import { sql } from 'kysely';
import { secondsFromNow, type Database } from '../platform/database.ts';
import { RateLimited } from '../platform/errors.ts';
import { hashToken } from '../tenancy/tokens.ts';

const WINDOW_SECONDS = 15 * 60;
// The tightest is for the pair, so that a stranger's guesses do not lock an account's owner out.
const LIMITS = { pair: 10, address: 100, account: 200 };

/** Runs a check of a password. It is counted before it runs, so guesses sent at once are limited too. */
export async function limitGuesses<T>(
  db: Database,
  { ip, account }: { ip: string; account: string },
  check: () => Promise<T>,
): Promise<T> {
  const address = networkOf(ip);
  const keys = [
    await count(db, ['pair', address, account], LIMITS.pair),
    await count(db, ['address', address], LIMITS.address),
    await count(db, ['account', account], LIMITS.account),
  ];
  const result = await check();
  await db
    .updateTable('signInAttempts')
    .set({ count: sql`greatest(count - 1, 0)` })
    .where('key', 'in', keys)
    .execute();
  return result;
}

/** Each start of an OIDC sign-in stores a row, and needs no credential. A whole office may share an address. */
export async function limitOidcStarts(db: Database, ip: string): Promise<void> {
  await count(db, ['oidc', networkOf(ip)], 1000);
}

/** Does the work unless it was done within that time, and returns whether it did. Work that fails does not count. */
export async function atMostOnce(
  db: Database,
  parts: string[],
  seconds: number,
  work: () => Promise<void>,
): Promise<boolean> {
  const attempts = await addAttempt(db, parts, seconds);
  if (attempts.count > 1) return false;
  try {
    await work();
    return true;
  } catch (error) {
    await db.deleteFrom('signInAttempts').where('key', '=', attempts.key).execute();
    throw error;
  }
}

async function count(db: Database, parts: string[], limit: number): Promise<string> {
  const attempts = await addAttempt(db, parts, WINDOW_SECONDS);
  if (attempts.count <= limit) return attempts.key;
  const minutes = Math.ceil(attempts.seconds / 60);
  throw new RateLimited(`There have been too many attempts to sign in. Try again in ${minutes} min.`, attempts.seconds);
}

function addAttempt(db: Database, parts: string[], windowSeconds: number) {
  const over = sql<boolean>`sign_in_attempts.expires_at <= now()`;
  return db
    .insertInto('signInAttempts')
    .values({ key: hashToken(JSON.stringify(parts)), count: 1, expiresAt: secondsFromNow(windowSeconds) })
    .onConflict((conflict) =>
      conflict.column('key').doUpdateSet({
        count: sql`case when ${over} then 1 else sign_in_attempts.count + 1 end`,
        expiresAt: sql`case when ${over} then excluded.expires_at else sign_in_attempts.expires_at end`,
      }),
    )
    .returning(['key', 'count', sql<number>`ceil(extract(epoch from expires_at - now()))::int`.as('seconds')])
    .executeTakeFirstOrThrow();
}

/** One subscriber holds a whole IPv6 /64. */
export function networkOf(ip: string): string {
  const [bare = ''] = ip.split('%');
  if (!ipaddr.IPv6.isValid(bare)) return ip;
  const address = ipaddr.process(bare).toString();
  return address.includes('.') ? address : `${ipaddr.IPv6.networkAddressFromCIDR(`${address}/64`).toString()}/64`;
}
