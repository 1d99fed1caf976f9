import { decodeHTML } from 'entities';
import { z } from 'zod';
import { jsonIn } from '../request.ts';
import { CHECK_KEY, MAX_RESULTS, type Engine } from './engine.ts';

const text = z.string().nullish();
const escaped = z.string().transform((html) => decodeHTML(html));
const Result = z.object({ url: text, title: escaped, description: escaped.nullish(), page_age: text });
const Answer = z.object({ type: z.literal('search'), web: z.object({ results: z.array(Result) }).nullish() });
const Problem = z.object({ error: z.object({ code: z.string(), detail: z.string().optional() }) });

const FRESHNESS = { day: 'pd', week: 'pw', month: 'pm', year: 'py' };
const MAX_WORDS = 50;

export function brave(key: string): Engine {
  return {
    name: 'Brave Search',
    request({ query, within }) {
      const parameters = new URLSearchParams({
        q: query.split(/\s+/, MAX_WORDS).join(' '),
        count: String(MAX_RESULTS),
        result_filter: 'web',
        text_decorations: 'false',
        ...(within && { freshness: FRESHNESS[within] }),
      });
      return new Request(`https://api.search.brave.com/res/v1/web/search?${parameters.toString()}`, {
        headers: { accept: 'application/json', 'x-subscription-token': key },
      });
    },
    hits: (body) =>
      (Answer.parse(jsonIn(body)).web?.results ?? []).map((hit) => ({
        ...hit,
        snippet: hit.description,
        date: hit.page_age,
      })),
    failure(status, body) {
      const error = Problem.safeParse(jsonIn(body)).data?.error;
      const keyIsBad = status === 401 || error?.code === 'SUBSCRIPTION_TOKEN_INVALID';
      return { said: error?.detail, advice: keyIsBad ? CHECK_KEY : undefined };
    },
  };
}
