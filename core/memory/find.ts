import { sql, type Expression, type SqlBool } from 'kysely';
import { SearchArea, type SearchHit, type SearchQuery, type SearchResults } from '../../contracts/memory.ts';
import { fragmentOf } from '../../contracts/places.ts';
import { publicUrl } from '../platform/addresses.ts';
import type { Config } from '../platform/config.ts';
import { conversationsInReach, ownersReadBy, type Reader } from './access.ts';
import { rankPassages, type Searcher } from './search/hybrid.ts';
import { shelfOf } from './search/passages.ts';

/** Long enough for a local model to start. */
const WAIT_SECONDS = 10;

type Found = Omit<SearchHit, 'url' | 'at' | 'score'> & { passageId: number; at: Date };

/** Over memory, knowledge and conversations, as far as the reader may read them. */
export async function search(
  deps: Searcher & { config: Config },
  reader: Reader,
  { query, in: only, limit }: SearchQuery,
): Promise<SearchResults> {
  const shelves = (only ? [only] : SearchArea.options).flatMap((area) =>
    ownersIn(area, reader).map((ownerId) => shelfOf(area, ownerId)),
  );
  const allowed = only && only !== 'conversations' ? undefined : inReach(reader);
  const { ranked, notice } = await rankPassages(deps, { shelves, query, allowed, waitSeconds: WAIT_SECONDS });
  const { rows } = await sql<Found>`
    select passages.id as passage_id, passages.kind, coalesce(memory_id, document_id, message_id) as id, passages.text,
      coalesce(documents.name, conversations.title) as title, scope, place, passages.conversation_id,
      passages.created_at as at
    from passages
    left join memories on memories.id = memory_id
    left join documents on documents.id = document_id
    left join conversations on conversations.id = passages.conversation_id
    where passages.id = any(${ranked.map(({ id }) => id)})
  `.execute(deps.db);

  const found = new Map(rows.map(({ passageId, ...row }) => [passageId, row]));
  const hits = new Map<string | number, SearchHit>();
  for (const { id, score } of ranked) {
    const row = found.get(id);
    // A message is listed once, by its best passage. A document may answer in several places.
    const key = row?.conversationId ? row.id : id;
    if (!row || hits.has(key)) continue;
    hits.set(key, { ...row, at: row.at.toISOString(), url: publicUrl(deps.config) + pathOf(row), score });
  }
  return { hits: [...hits.values()].slice(0, limit), notice };
}

function ownersIn(area: SearchArea, reader: Reader): string[] {
  if (area === 'memory') return ownersReadBy(reader);
  return area === 'knowledge' ? [reader.workspaceId] : [reader.workspaceId, reader.memberId];
}

function inReach(reader: Reader): Expression<SqlBool> {
  return sql<SqlBool>`(passages.conversation_id is null or exists (
    select from conversations where conversations.id = passages.conversation_id and ${conversationsInReach(reader)}
  ))`;
}

function pathOf({
  kind,
  id,
  conversationId,
  place,
}: Pick<SearchHit, 'kind' | 'id' | 'conversationId' | 'place'>): string {
  if (conversationId) return `/conversations/${conversationId}`;
  return kind === 'document' ? `/knowledge/${id}${fragmentOf(place ?? {})}` : `/memory/${id}`;
}
