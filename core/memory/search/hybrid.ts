import { sql, type Expression, type SqlBool } from 'kysely';
import type { Embedder } from '../../models/embeddings/embedder.ts';
import { ModelError } from '../../models/model.ts';
import type { Database } from '../../platform/database.ts';
import { findByMeaning } from './by-meaning.ts';
import { findByWords, countTerms, type Match, type Scored } from './by-words.ts';
import { fuse } from './fuse.ts';

/** How far down each of the two rankings is read. */
const DEPTH = 100;
const WORDS_ONLY = 'Searched by words alone.';

export interface Searcher {
  db: Database;
  /** Undefined where the settings turn embeddings off. */
  embedder: Embedder | undefined;
}

export interface Lookup {
  shelves: string[];
  query: string;
  /** A further condition on `passages`. */
  allowed?: Expression<SqlBool>;
  /** How long to wait for the query's embedding before going on without it. */
  waitSeconds: number;
}

export interface Ranking<Item = Scored> {
  /** Passages, best first. */
  ranked: Item[];
  notice: string | null;
}

export async function rankPassages({ db, embedder }: Searcher, lookup: Lookup): Promise<Ranking> {
  const termCounts = await countTerms(db, lookup.shelves, lookup.query);
  if (termCounts.sizes.size === 0) return { ranked: [], notice: null };
  const bounds = { allowed: lookup.allowed ?? sql<SqlBool>`true`, limit: DEPTH };

  async function byMeaning(): Promise<Ranking<Match>> {
    if (!embedder) return { ranked: [], notice: `${WORDS_ONLY} PERDURE_EMBEDDING_MODEL is set to none.` };
    const signal = AbortSignal.timeout(Math.ceil(lookup.waitSeconds * 1000));
    try {
      const [vector = []] = await embedder.embed([lookup.query], 'query', signal);
      const ranked = await findByMeaning(db, { ...bounds, model: embedder.name, vector, sizes: termCounts.sizes });
      return { ranked, notice: ranked.length > 0 ? null : `${WORDS_ONLY} Embeddings are still being made.` };
    } catch (error) {
      if (error instanceof ModelError) return { ranked: [], notice: `${WORDS_ONLY} ${error.message}` };
      if (!signal.aborted) throw error;
      return { ranked: [], notice: `${WORDS_ONLY} The embedding model is still being set up, or is busy.` };
    }
  }

  const [words, meaning] = await Promise.all([findByWords(db, termCounts, bounds), byMeaning()]);
  return { ranked: fuse(words, meaning.ranked), notice: meaning.notice };
}
