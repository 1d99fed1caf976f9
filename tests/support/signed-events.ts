import { randomUUID } from 'node:crypto';
import { Webhook } from 'standardwebhooks';

/** Signed as Standard Webhooks. */
export function sendEvent(
  { url, secret }: { url: string; secret: string },
  event: unknown,
  { id = randomUUID() as string, time = new Date() } = {},
): Promise<Response> {
  const body = typeof event === 'string' ? event : JSON.stringify(event);
  const headers = {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(time.getTime() / 1000)),
    'webhook-signature': new Webhook(secret).sign(id, time, body),
  };
  return fetch(url, { method: 'POST', headers, body });
}
