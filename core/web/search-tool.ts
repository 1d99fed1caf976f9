import { WebQuery, type WebResult } from '../../contracts/web.ts';
import { truncate } from '../platform/text.ts';
import { defineTool, type Tool } from '../tools/tool.ts';
import { markUntrusted } from './untrusted.ts';
import type { OpenWeb } from './web.ts';

const SNIPPET_LENGTHS = [600, 300, 150, 60];

export const createWebSearch = (openWeb: OpenWeb): Tool =>
  defineTool({
    name: 'web_search',
    description: 'Search the web, or papers on arXiv. Read a result with web_fetch before you rely on it.',
    input: WebQuery,
    effect: 'none',
    writtenBy: 'strangers',
    title: ({ query, source }) => `Search ${source === 'arxiv' ? 'arXiv ' : ''}for ${query}`,
    async run(query, { caller, signal, room }) {
      const results = await openWeb(caller, signal).search(query);
      const text = results.length > 0 ? fit(results, room) : 'No results. Try fewer or other words.';
      return { text, view: { kind: 'search', results } };
    },
  });

/** Shortens the snippets and then the list, since a cut in the middle would break an address. */
function fit(results: WebResult[], room: number): string {
  let text = '';
  for (const length of SNIPPET_LENGTHS) {
    const entries = results.map(({ title, url, date, snippet }) =>
      `${title}${date ? ` (${date})` : ''}\n${url}\n${truncate(snippet, length)}`.trim(),
    );
    text = markUntrusted(entries.join('\n\n'));
    if (Buffer.byteLength(text) <= room) return text;
  }
  return results.length > 1 ? fit(results.slice(0, -1), room) : text;
}
