import { z } from 'zod';
import { Refusal } from '../../platform/errors.ts';
import { jsonIn } from '../request.ts';
import type { Engine } from './engine.ts';

const text = z.string().nullish();
const Answer = z.object({
  results: z.array(z.object({ url: text, title: text, content: text, publishedDate: text })),
  unresponsive_engines: z.array(z.unknown()).default([]),
});

const ADVICE: Record<number, string> = {
  403: "Add json to search.formats in the instance's settings.yml.",
  404: 'An admin can check its address under Settings > Web search.',
};

export function searxng(instance: string): Engine {
  return {
    name: 'SearXNG',
    request({ query, within }) {
      const url = new URL(instance);
      url.pathname = url.pathname.replace(/(\/search)?\/?$/, '/search');
      url.searchParams.set('q', query);
      url.searchParams.set('format', 'json');
      if (within) url.searchParams.set('time_range', within);
      return new Request(url);
    },
    hits(body) {
      const { results, unresponsive_engines: silent } = Answer.parse(jsonIn(body));
      // "No results" would tell the model that nothing exists.
      if (results.length === 0 && silent.length > 0)
        throw new Refusal('invalid', `SearXNG found nothing, but ${silent.length} of its engines did not answer.`);
      return results.map((hit) => ({ ...hit, snippet: hit.content, date: hit.publishedDate }));
    },
    failure: (status) => ({ advice: ADVICE[status] }),
  };
}
