import { z } from 'zod';
import { jsonIn } from '../request.ts';
import { CHECK_KEY, MAX_RESULTS, type Engine } from './engine.ts';

const text = z.string().nullish();
const Answer = z.object({
  results: z.array(z.object({ url: text, title: text, content: text, published_date: text })),
});
const Problem = z.object({
  detail: z.object({ error: z.string() }).optional(),
  // Only without a key.
  error: z.object({ message: z.string().optional(), retry_after_seconds: z.number().nullish() }).optional(),
});

const WITHOUT_KEY = 'Search without a key is limited. An admin can add one under Settings > Web search.';
const ADVICE: Record<number, string> = {
  401: CHECK_KEY,
  432: "The plan's credits are used up.",
  433: 'The spending limit is reached.',
};

export function tavily(key?: string | null): Engine {
  const access: Record<string, string> = key
    ? { authorization: `Bearer ${key}` }
    : { 'x-tavily-access-mode': 'keyless' };
  return {
    name: 'Tavily',
    request: ({ query, within }) =>
      new Request('https://api.tavily.com/search', {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...access },
        body: JSON.stringify({ query, search_depth: 'basic', max_results: MAX_RESULTS, time_range: within }),
      }),
    hits: (body) =>
      Answer.parse(jsonIn(body)).results.map((hit) => ({ ...hit, snippet: hit.content, date: hit.published_date })),
    failure(status, body) {
      const { detail, error } = Problem.safeParse(jsonIn(body)).data ?? {};
      return {
        said: detail?.error ?? error?.message,
        advice: key ? ADVICE[status] : WITHOUT_KEY,
        retryAfterSeconds: error?.retry_after_seconds ?? undefined,
      };
    },
  };
}
