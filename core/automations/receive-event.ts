import type { IncomingHttpHeaders } from 'node:http';
import { MIMEType } from 'node:util';
import type { EventReceipt, Signature } from '../../contracts/triggers.ts';
import { notFound, RateLimited, Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { truncate } from '../platform/text.ts';
import { findAutomation } from './access.ts';
import { parseBody, valuesAt, whyFiltered } from './event-fields.ts';
import { addFiring, countWaiting } from './firings.ts';
import { digestOf, headerOf, verifySignature } from './signing.ts';
import { MAX_WAITING } from './start-firings.ts';
import { secretOfTrigger } from './triggers.ts';

const ID_HEADERS: Record<Signature, string> = {
  standard: 'webhook-id',
  github: 'x-github-delivery',
  token: 'idempotency-key',
};
const TYPE_LENGTH = 60;
const ID_LENGTH = 200;

/** Once this returns, the event is stored, and its run starts whatever dies next. It needs only Postgres. */
export async function receiveEvent(
  { db, config }: Pick<Services, 'db' | 'config'>,
  triggerId: string,
  headers: IncomingHttpHeaders,
  bytes: Buffer,
): Promise<EventReceipt> {
  const trigger = await findAutomation(db, 'trigger', triggerId);
  if (!trigger) throw notFound('trigger', triggerId);
  const { signature } = trigger.definition;
  verifySignature(signature, secretOfTrigger(config, trigger), headers, bytes);
  if ((await countWaiting(db, triggerId)) >= MAX_WAITING.trigger) {
    throw new RateLimited(`${MAX_WAITING.trigger} events are waiting for this trigger. Send this one again later.`, 60);
  }

  const text = decodeBody(headers, bytes);
  const body = parseBody(text);
  const sendersId = headerOf(headers, ID_HEADERS[signature]);
  const [type] = signature === 'github' ? [headerOf(headers, 'x-github-event')] : valuesAt(body, 'type');
  const eventType = typeof type === 'string' && type ? truncate(type.replaceAll(/\p{C}/gu, ''), TYPE_LENGTH) : null;
  const eventId = truncate(sendersId, ID_LENGTH) || null;
  const reason = whyFiltered(trigger.definition, { id: eventId, event: eventType, body });
  const status = reason ? 'filtered' : 'waiting';
  const key = sendersId ? digestOf(sendersId) : null;
  // GitHub signs neither the id nor a time, so whoever saw a request could send it again under a new id.
  const digest = signature === 'github' ? digestOf(bytes) : null;

  const id = await addFiring(db, trigger, { key, digest, status, reason, eventId, eventType, body: text });
  if (id) return { id, status, duplicate: false };
  const first = await db
    .selectFrom('firings')
    .select(['id', 'status'])
    .where('automationId', '=', triggerId)
    .where((eb) => eb('key', '=', key).or('digest', '=', digest))
    .executeTakeFirstOrThrow();
  return { ...first, duplicate: true };
}

/** A form becomes JSON: its `payload` field, as GitHub sends it, or else all of its fields. */
function decodeBody(headers: IncomingHttpHeaders, bytes: Buffer): string {
  const { essence, params } = parseType(headerOf(headers, 'content-type'));
  const encoding = headerOf(headers, 'content-encoding');
  if (encoding && encoding !== 'identity') {
    throw new Refusal('invalid', `The body is compressed with ${encoding}. Send it uncompressed.`);
  }
  const text = decodeText(bytes, params.get('charset') ?? 'utf-8');
  // curl calls whatever it is given a form.
  const isForm = essence === 'application/x-www-form-urlencoded' && /^[^\s={[]+=\S*$/.test(text);
  if (!isForm) return text;
  const form = new URLSearchParams(text);
  return form.get('payload') ?? JSON.stringify(Object.fromEntries(form));
}

function parseType(contentType: string): MIMEType {
  try {
    return new MIMEType(contentType);
  } catch {
    return new MIMEType('text/plain');
  }
}

function decodeText(bytes: Buffer, charset: string): string {
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch {
    return new TextDecoder().decode(bytes);
  }
}
