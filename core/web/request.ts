import { attempt } from '../../contracts/attempt.ts';
import { Refusal } from '../platform/errors.ts';
import { formatBytes } from '../platform/text.ts';

/** The way out for one call: its member's guarded fetch, and the signal that ends the call. */
export interface Egress {
  fetch: typeof fetch;
  signal?: AbortSignal;
}

const USER_AGENT = 'Mozilla/5.0 (compatible; Perdure)';
const TIMEOUT_SECONDS = 60;

/** One request, with one time limit for the answer and for `read`, so that a trickle cannot hold a call. */
export async function request<T>(
  { fetch, signal }: Egress,
  asked: Request,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  asked.headers.set('user-agent', USER_AGENT);
  let response: Response | undefined;
  try {
    response = await fetch(asked, { signal: signal ? AbortSignal.any([signal, timeout]) : timeout });
    return await read(response);
  } catch (error) {
    signal?.throwIfAborted();
    if (!timeout.aborted) throw error;
    throw new Refusal('invalid', `${new URL(asked.url).host} did not answer in full within ${TIMEOUT_SECONDS} s.`);
  } finally {
    await response?.body?.cancel().catch(() => {});
  }
}

/** Counted after decompression, which is where a small answer becomes a huge one. */
export async function* bodyOf(response: Response, maxBytes: number, advice = ''): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  try {
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      if ((bytes += chunk.length) > maxBytes) break;
      yield chunk;
    }
  } catch {
    // With no cause: `isOutage` would take a stranger's broken connection for one to our own services.
    throw new Refusal('invalid', `The answer of ${new URL(response.url).host} broke off or is damaged. Try again.`);
  }
  if (bytes > maxBytes) throw new Refusal('invalid', `The answer is over ${formatBytes(maxBytes)}. ${advice}`.trim());
}

export function jsonIn(body: string): unknown {
  return attempt(() => JSON.parse(body));
}
