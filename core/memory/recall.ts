import { sql } from 'kysely';
import { ownersReadBy, type Reader } from './access.ts';
import { rankPassages, type Searcher } from './search/hybrid.ts';
import { shelfOf } from './search/passages.ts';
import type { StoredMemory } from './store.ts';

const MOST_RELEVANT = 10;
/** Of the best match's score. */
const LEAST_RELEVANCE = 0.35;
/** What a memory's id, scope and date add to its text. */
const LABEL_BYTES = 56;

export type Recalled = Pick<StoredMemory, 'id' | 'version' | 'scope' | 'text' | 'pinned' | 'updatedAt'>;

export interface RecallQuery {
  message: string;
  /** The room for those that are not pinned. */
  bytes: number;
  waitSeconds: number;
}

/** The pinned memories, then those that bear on the message, best first. */
export async function recall(searcher: Searcher, reader: Reader, query: RecallQuery): Promise<Recalled[]> {
  const owners = ownersReadBy(reader);
  const shelves = owners.map((ownerId) => shelfOf('memory', ownerId));
  const { ranked } = await rankPassages(searcher, { shelves, query: query.message, waitSeconds: query.waitSeconds });
  const least = (ranked[0]?.score ?? 0) * LEAST_RELEVANCE;
  const ids = ranked.filter(({ score }, place) => score >= least && place < 2 * MOST_RELEVANT).map(({ id }) => id);
  const columns = sql`memories.id, version, scope, memories.text, pinned, updated_at`;
  const { rows } = await sql<Recalled>`
    select ${columns}, 0 as place from memories where owner_id = any(${owners}) and pinned and status = 'active'
    union all
    select ${columns}, array_position(${ids}::bigint[], passages.id) from passages
    join memories on memories.id = memory_id where passages.id = any(${ids}) and not pinned
    order by place, id
  `.execute(searcher.db);

  let [bytes, places] = [query.bytes, MOST_RELEVANT];
  return rows.filter(({ pinned, text }) => {
    if (pinned) return true;
    const size = Buffer.byteLength(text) + LABEL_BYTES;
    if (size > bytes || places === 0) return false;
    [bytes, places] = [bytes - size, places - 1];
    return true;
  });
}

/** One line each, and no text can close the tag. */
export function describeRecalled(memories: Recalled[]): string {
  const lines = memories.map(({ id, scope, text, updatedAt }) => {
    const line = text.replaceAll(/\s+/g, ' ').replaceAll(/<(?= ?\/? ?(?:memory|notice|message)\b)/gi, '&lt;');
    return `- ${line} (${scope}, ${updatedAt.toISOString().slice(0, 10)}, ${id})`;
  });
  const lead = 'From your memory. Use what applies; what people say now comes first.';
  return ['<memory>', lead, ...lines, '</memory>'].join('\n');
}
