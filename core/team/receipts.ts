import { setTimeout as sleep } from 'node:timers/promises';
import { parseExact, stringifyExact } from '../../contracts/exact-json.ts';
import type { Database } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { derivedId } from '../platform/ids.ts';
import { decrypt, deriveSecret, encrypt, readIfIntact, type KeySettings } from '../secrets/encryption.ts';
import type { Actor } from '../tenancy/actor.ts';

const KEPT_MS = 24 * 60 * 60 * 1000;
const LOOK_AGAIN_MS = 100;

interface KeyedRequest {
  actor: Actor;
  key: string;
  /** All that was asked, to tell a repeat from another request under the same key. */
  request: unknown;
  /** How long a repeat waits for the first to end. */
  patienceMs?: number;
}

type Receipt = { requestHash: string; done?: true; answer?: unknown };

/** Acts at most once for an idempotency key. A repeat gets the first answer. After a refusal the key is free again. */
export async function actOnce(
  { db, config }: { db: Database; config: KeySettings },
  { actor: { workspaceId, memberId, keyId }, key, request, patienceMs = 30_000 }: KeyedRequest,
  act: () => unknown,
): Promise<unknown> {
  // A member's weaker API key must not be shown what a stronger one was answered.
  const id = derivedId('rcp', memberId, keyId ?? '', key);
  const requestHash = derivedId('req', stringifyExact(request));
  // An answer may show a secret, such as a new API key, so it opens only with the sender's key, which is not stored.
  const keys = { PERDURE_ENCRYPTION_KEYS: deriveSecret(config, derivedId('receipt', key)) };
  const cell = { table: 'requestReceipts', column: 'sealedReceipt', id } as const;
  const seal = (receipt: Receipt): string => encrypt(keys, cell, stringifyExact(receipt));

  for (const began = Date.now(); ; await sleep(LOOK_AGAIN_MS)) {
    const claimed = await db
      .insertInto('requestReceipts')
      .values({ id, workspaceId, sealedReceipt: seal({ requestHash }), expiresAt: new Date(began + KEPT_MS) })
      .onConflict((conflict) => conflict.doNothing())
      .returning('id')
      .executeTakeFirst();
    if (claimed) break;
    const row = await db.selectFrom('requestReceipts').select('sealedReceipt').where('id', '=', id).executeTakeFirst();
    if (!row) continue;
    const first = readIfIntact(() => parseExact(decrypt(keys, cell, row.sealedReceipt)) as Receipt);
    if (first?.requestHash !== requestHash) {
      throw new Refusal('conflict', 'That idempotency key was already used for a different request. Use a new key.');
    }
    if (first.done) return first.answer;
    if (Date.now() - began >= patienceMs) {
      const advice = 'See whether it took effect before you send it anew.';
      throw new Refusal('conflict', `This request is still under way, or was cut short. ${advice}`);
    }
  }

  let answer: unknown;
  try {
    answer = await act();
  } catch (error) {
    // Any other failure may have come after the commit.
    if (error instanceof Refusal) await db.deleteFrom('requestReceipts').where('id', '=', id).execute();
    throw error;
  }
  const sealedReceipt = seal({ requestHash, done: true, answer });
  // It is done, and the sender must hear so even if this fails.
  await Promise.allSettled([db.updateTable('requestReceipts').set({ sealedReceipt }).where('id', '=', id).execute()]);
  return answer;
}
