import type { IncomingHttpHeaders } from 'node:http';
import { MIMEType } from 'node:util';
import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import { sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import { attempt } from '../../contracts/attempt.ts';
import type { EventReceipt, Signature, TriggerDefinition } from '../../contracts/triggers.ts';
import type { Database, Row } from '../platform/database.ts';
import { notFound, RateLimited, Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import type { Services } from '../platform/services.ts';
import { truncate } from '../platform/text.ts';
import { findAutomation, type TriggerRow } from './access.ts';
import { parseBody, valuesAt, whyFiltered } from './event-fields.ts';
import { countWaiting, IS_WAITING } from './firings.ts';
import { digestOf, headerOf, whyUnsigned } from './signing.ts';
import { MAX_WAITING } from './start-firings.ts';
import { secretOfTrigger } from './triggers.ts';

type Event = Pick<Row<'firings'>, 'key' | 'digest' | 'status' | 'reason' | 'eventId' | 'eventType' | 'body'>;
/** Once it returns, the event is stored, and its run starts whatever dies next. It needs only Postgres. */
type ReceiveEvent = (triggerId: string, headers: IncomingHttpHeaders, bytes: Buffer) => Promise<EventReceipt>;

const ID_HEADERS: Record<Signature, string> = {
  standard: 'webhook-id',
  github: 'x-github-delivery',
  token: 'idempotency-key',
};
const TYPE_LENGTH = 60;
const ID_LENGTH = 200;
const TRIGGERS_KEPT = 200;

/** A new event costs one statement, which also checks that the trigger is still as this process remembers it. */
export function createReceiver({ db, config }: Pick<Services, 'db' | 'config'>): ReceiveEvent {
  const known = new LRUCache<string, { trigger: TriggerRow; secret: string }>({ max: TRIGGERS_KEPT });

  async function fromMemory(triggerId: string, headers: IncomingHttpHeaders, bytes: Buffer) {
    const { trigger, secret = '' } = known.get(triggerId) ?? {};
    if (!trigger || whyUnsigned(trigger.definition.signature, secret, headers, bytes)) return undefined;
    return storeEvent(db, trigger, describeEvent(trigger.definition, headers, bytes));
  }

  /** Gives nothing if the trigger changed meanwhile, or a repeat got in first. */
  async function afresh(triggerId: string, headers: IncomingHttpHeaders, bytes: Buffer) {
    const trigger = await findAutomation(db, 'trigger', triggerId);
    if (!trigger) throw notFound('trigger', triggerId);
    const secret = secretOfTrigger(config, trigger);
    known.set(triggerId, { trigger, secret });
    const problem = whyUnsigned(trigger.definition.signature, secret, headers, bytes);
    if (problem) throw new Refusal('unauthenticated', problem);
    const event = describeEvent(trigger.definition, headers, bytes);
    const receipt = (await findFirst(db, triggerId, event)) ?? (await storeEvent(db, trigger, event));
    if (receipt || (await countWaiting(db, triggerId)) < MAX_WAITING.trigger) return receipt;
    throw new RateLimited(`${MAX_WAITING.trigger} events are waiting for this trigger. Send this one again later.`, 60);
  }

  return async (...request) => {
    let receipt = await fromMemory(...request);
    while (!receipt) receipt = await afresh(...request);
    return receipt;
  };
}

function describeEvent(definition: TriggerDefinition, headers: IncomingHttpHeaders, bytes: Buffer): Event {
  const { signature } = definition;
  const text = decodeBody(headers, bytes);
  const body = parseBody(text);
  const sendersId = headerOf(headers, ID_HEADERS[signature]);
  const [type] = signature === 'github' ? [headerOf(headers, 'x-github-event')] : valuesAt(body, 'type');
  const eventType = typeof type === 'string' && type ? truncate(type.replaceAll(/\p{C}/gu, ''), TYPE_LENGTH) : null;
  const eventId = truncate(sendersId, ID_LENGTH) || null;
  const reason = whyFiltered(definition, { id: eventId, event: eventType, body }) ?? null;
  const key = sendersId ? digestOf(sendersId) : null;
  // GitHub signs neither the id nor a time, so whoever saw a request could send it again under a new id.
  const digest = signature === 'github' ? digestOf(bytes) : null;
  return { key, digest, status: reason ? 'filtered' : 'waiting', reason, eventId, eventType, body: text };
}

/**
 * Stores nothing if it is a repeat, if too many wait, or if the trigger is gone or has changed. Each change of its
 * definition encrypts its secret anew, so the ciphertext serves as its version.
 */
async function storeEvent(db: Database, trigger: TriggerRow, event: Event): Promise<EventReceipt | undefined> {
  const { key, digest, status, reason, eventId, eventType, body } = event;
  const id = newId('fir');
  const { numAffectedRows } = await sql`
    insert into firings (id, workspace_id, automation_id, member_id, key, digest, status, reason, event_id, event_type, body)
    select ${id}, workspace_id, id, member_id, ${key}, ${digest}, ${status}, ${reason}, ${eventId}, ${eventType}, ${body}
    from automations where id = ${trigger.id} and encrypted_secret = ${trigger.encryptedSecret} and (
      ${status === 'filtered'} or not exists (
        select from firings where automation_id = ${trigger.id} and ${IS_WAITING} offset ${sql.lit(MAX_WAITING.trigger - 1)}
      )
    )
    for key share on conflict do nothing
  `.execute(db);
  return numAffectedRows ? { id, status, duplicate: false } : undefined;
}

async function findFirst(db: Database, triggerId: string, { key, digest }: Event): Promise<EventReceipt | undefined> {
  const first = await db
    .selectFrom('firings')
    .select(['id', 'status'])
    .where('automationId', '=', triggerId)
    .where((eb) => eb('key', '=', key).or('digest', '=', digest))
    .executeTakeFirst();
  return first && { ...first, duplicate: true };
}

/** A form becomes JSON: its `payload` field, as GitHub sends it, or else all of its fields. */
function decodeBody(headers: IncomingHttpHeaders, bytes: Buffer): string {
  const type = attempt(() => new MIMEType(headerOf(headers, 'content-type')));
  const encoding = headerOf(headers, 'content-encoding');
  if (encoding && encoding !== 'identity') {
    throw new Refusal('invalid', `The body is compressed with ${encoding}. Send it uncompressed.`);
  }
  const text = legacyHookDecode(bytes, normalizeEncoding(type?.params.get('charset') ?? '') ?? 'utf-8');
  // curl calls whatever it is given a form.
  const isForm = type?.essence === 'application/x-www-form-urlencoded' && /^[^\s={[]+=\S*$/.test(text);
  if (!isForm) return text;
  const form = new URLSearchParams(text);
  return form.get('payload') ?? JSON.stringify(Object.fromEntries(form));
}
