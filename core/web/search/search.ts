import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SetWebSearch, WebQuery, WebResult } from '../../../contracts/web.ts';
import { Refusal } from '../../platform/errors.ts';
import { truncate } from '../../platform/text.ts';
import { createRedactor } from '../../secrets/redactor.ts';
import { bodyOf, request, type Egress } from '../request.ts';
import { disarm } from '../untrusted.ts';
import { brave } from './brave.ts';
import { MAX_RESULTS, type Engine, type Hit } from './engine.ts';
import { searxng } from './searxng.ts';
import { tavily } from './tavily.ts';

const MAX_ANSWER_BYTES = 2_000_000;
const MAX_URL_LENGTH = 2000;
const ATTEMPTS = 4;
const MAX_WAIT_SECONDS = 10;
/** Eight helpers that search at once are over most plans' rate for a second or two. */
const WORTH_RETRYING = new Set([429, 502, 503, 504]);

export function engineFor({ provider, url = '', key }: SetWebSearch): Engine {
  if (provider === 'searxng') return searxng(url);
  return provider === 'brave' ? brave(key ?? '') : tavily(key);
}

export async function search(
  egress: Egress,
  engine: Engine,
  query: WebQuery,
  key?: string | null,
): Promise<WebResult[]> {
  const redact = createRedactor(key ? [key] : [], []);
  for (let attempt = 1; ; attempt++) {
    const { ok, status, headers, body } = await request(egress, engine.request(query), async (response) => ({
      ok: response.ok,
      status: response.status,
      headers: response.headers,
      body: redact.text(await text(bodyOf(response, MAX_ANSWER_BYTES))),
    }));
    if (ok) return toResults(readHits(engine, body));

    const { said, advice, retryAfterSeconds } = engine.failure(status, body);
    const wait = retryAfterSeconds ?? (Number(headers.get('retry-after')) || 2 ** (attempt - 1));
    if (attempt === ATTEMPTS || !WORTH_RETRYING.has(status) || wait > MAX_WAIT_SECONDS) {
      const sentences = [
        `${engine.name} refused the search (${status})${said ? `: "${disarm(oneLine(said, 200))}"` : '.'}`,
        wait > MAX_WAIT_SECONDS && `It can be asked again in ${Math.ceil(wait)} s.`,
        advice,
      ];
      throw new Refusal('invalid', sentences.filter(Boolean).join(' '));
    }
    await sleep(wait * 1000 * (1 + Math.random()), undefined, { signal: egress.signal });
  }
}

function readHits(engine: Engine, body: string): Hit[] {
  try {
    return engine.hits(body);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal('invalid', `The answer is not one of ${engine.name}'s. A proxy or a wrong address may be why.`);
  }
}

function toResults(hits: Hit[]): WebResult[] {
  const results = new Map<string, WebResult>();
  for (const { url: address, title, snippet, date } of hits) {
    const url = URL.parse(address ?? '');
    if (!url || !/^https?:$/.test(url.protocol) || url.href.length > MAX_URL_LENGTH || results.has(url.href)) continue;
    results.set(url.href, {
      title: oneLine(title ?? '', 200) || url.host,
      url: url.href,
      snippet: oneLine(snippet ?? '', 600),
      date: date ? dayOf(date) : undefined,
    });
    if (results.size === MAX_RESULTS) break;
  }
  return [...results.values()];
}

function dayOf(date: string): string | undefined {
  return /^\d{4}-\d\d-\d\d/.exec(date)?.[0] ?? (new Date(date).toJSON() as string | null)?.slice(0, 10);
}

function oneLine(text: string, length: number): string {
  return truncate(text.replaceAll(/\s+/g, ' ').trim(), length);
}
