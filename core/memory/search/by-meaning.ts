import { sql, type Expression, type RawBuilder, type SqlBool } from 'kysely';
import type { Database } from '../../platform/database.ts';
import type { Match, Scored } from './by-words.ts';

const FOLDED_SIZE = 384;
/** A shelf up to this size is read whole. In the shared graph, its few passages could be lost among the others. */
const EXACT_UP_TO = 4000;
/** Up to this size, reading a shelf's folded vectors is quicker than finding its passages in the shared graph. */
const SCANNED_UP_TO = 25_000;

interface VectorQuery {
  model: string;
  vector: number[];
  sizes: Map<string, number>;
  allowed: Expression<SqlBool>;
  limit: number;
}

export async function findByMeaning(
  db: Database,
  { model, vector, sizes, allowed, limit }: VectorQuery,
): Promise<Match[]> {
  const {
    small = [],
    medium = [],
    large = [],
  } = Object.groupBy(sizes.keys(), (shelf) => {
    const size = sizes.get(shelf) ?? 0;
    if (size > SCANNED_UP_TO) return 'large';
    return size > EXACT_UP_TO ? 'medium' : 'small';
  });
  const { whole, folded } = toHalfvecs(vector);
  const [exactly, roughly] = [sql`vector <#> ${whole}::halfvec`, sql`folded <#> ${folded}::halfvec`];
  // Ordered first, so that only the nearest are checked against `allowed`.
  const nearest = (shelves: string[], distance: RawBuilder<unknown>): RawBuilder<Scored> => sql`
    select passage_id as id, -distance as score from (
      select passage_id, ${distance} as distance from embeddings
      where shelf = any(${shelves}) and model = ${model} and vector_dims(vector) = ${vector.length}
      order by distance offset 0
    ) ordered
    where exists (select from passages where id = passage_id and ${allowed} offset 0) limit ${limit}
  `;
  const throughGraph = (shelf: string): Promise<{ rows: Scored[] }> =>
    db.transaction().execute(async (tx) => {
      await sql`
        select set_config('hnsw.iterative_scan', 'relaxed_order', true), set_config('enable_sort', 'off', true),
          set_config('hnsw.ef_search', ${String(limit)}, true)
      `.execute(tx);
      return nearest([shelf], roughly).execute(tx);
    });
  const found = await Promise.all([
    ...(small.length > 0 ? [nearest(small, exactly).execute(db)] : []),
    // The addition keeps the planner from the graph.
    ...medium.map((shelf) => nearest([shelf], sql`(${roughly}) + 0`).execute(db)),
    ...large.map(throughGraph),
  ]);
  const best = found
    .flatMap(({ rows }) => rows)
    .sort((a, b) => b.score - a.score)
    .slice(0, limit);

  // What all the candidates have in common, such as a name, says nothing about which is meant, so it is taken away.
  const { rows } = await sql<Match>`
    with candidates as materialized (
      select id, previous_id, vector from embeddings join passages on id = passage_id
      where passage_id = any(${best.map(({ id }) => id)}) and model = ${model}
    ), common as materialized (
      select avg(vector) as centre, ${whole}::halfvec - avg(vector) as wanted from candidates
    )
    select id, previous_id, -(l2_normalize(vector - centre) <#> wanted) as score from candidates, common
    order by score desc
  `.execute(db);
  return rows;
}

/** Both have length 1. Folding adds up the surplus dimensions, which keeps angles nearly as they were. */
export function toHalfvecs(vector: number[]): { whole: string; folded: string } {
  const folded = Array.from({ length: FOLDED_SIZE }, () => 0);
  for (const [index, value] of vector.entries())
    folded[index % FOLDED_SIZE] = (folded[index % FOLDED_SIZE] ?? 0) + value;
  return { whole: spell(vector), folded: spell(folded) };
}

function spell(vector: number[]): string {
  const length = Math.hypot(...vector) || 1;
  return `[${vector.map((value) => Math.round((value / length) * 1e5) / 1e5).join()}]`;
}
