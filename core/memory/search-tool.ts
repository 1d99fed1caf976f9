import { z } from 'zod';
import { SearchArea, type SearchHit } from '../../contracts/memory.ts';
import { describePlace } from '../../contracts/places.ts';
import type { Config } from '../platform/config.ts';
import { withNotes } from '../tools/notes.ts';
import { defineTool, type Tool } from '../tools/tool.ts';
import { disarm } from '../web/untrusted.ts';
import { search } from './find.ts';
import type { Searcher } from './search/hybrid.ts';
import { requireReader } from './tools.ts';

const HITS = 6;

export const createSearchMemory = (deps: Searcher & { config: Config }): Tool =>
  defineTool({
    name: 'search_memory',
    description: "Search memories, the team's documents and past conversations. Cite what you use by its link.",
    input: z.object({ query: z.string().trim().min(1).max(2000), in: SearchArea.optional() }),
    effect: 'none',
    title: ({ query }) => `Search memory for ${query}`,
    async run(input, { run }) {
      const reader = await requireReader(deps.db, run);
      const { hits, notice } = await search(deps, reader, { ...input, limit: HITS });
      const notes = [notice ? 'Searched by words alone, so try other words too.' : undefined];
      const text = withNotes(hits.map(describe).join('\n\n') || 'Nothing was found.', notes);
      // This conversation may one day be handed over, and its new readers have no right to these.
      const open = hits.filter(({ scope, conversationId }) => scope !== 'personal' && !conversationId);
      if (open.length === hits.length || reader.sharedIn !== undefined) return { text };
      const withheld = `Personal results, which only the model was shown: ${hits.length - open.length}.`;
      return { text: withNotes(open.map(describe).join('\n\n'), [withheld]), personal: text };
    },
  });

function describe({ kind, id, title, place, scope, conversationId, url, at, text }: SearchHit): string {
  const name = [title ?? `${scope}, ${id}`, place && describePlace(place)].filter(Boolean).join(', ');
  // So that a long conversation opens at this message.
  const link = conversationId ? `${url}#${id}` : url;
  const hit = `[${name.replaceAll(/[[\]]/g, '')}](${link}) (${kind}, ${at.slice(0, 10)})\n${text}`;
  // Anyone may have written a file. A conversation's passages already have their marks.
  return kind === 'document' ? disarm(hit) : hit;
}
