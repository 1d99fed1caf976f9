import { sql } from 'kysely';
import { ModelError } from '../../models/model.ts';
import type { DueIn } from '../../platform/chores.ts';
import { jsonb } from '../../platform/database.ts';
import { toHalfvecs } from './by-meaning.ts';
import type { Searcher } from './hybrid.ts';
import { shelfOf } from './passages.ts';

/** Few, because a local model makes a waiting question queue behind them. */
const BATCH = 16;

/**
 * Until none is left, the signal aborts or the model fails, which the embedder reports. The rest waits its turn.
 * Also brings all passages to a new model, since theirs is then not the current one.
 */
export async function embedPassages(searcher: Searcher, signal: AbortSignal): Promise<DueIn> {
  try {
    let shelf: string | undefined = '';
    while (!signal.aborted && shelf !== undefined) shelf = await embedBatch(searcher, shelf, signal);
    return null;
  } catch (error) {
    if (!signal.aborted && !(error instanceof ModelError)) throw error;
    return 0;
  }
}

/** Memories come first, and then the shelves take turns, so that a big import holds up no other. Returns whose turn it was. */
async function embedBatch({ db, embedder }: Searcher, last: string, signal: AbortSignal): Promise<string | undefined> {
  if (!embedder) return undefined;
  // The shelves of memories sort after all others.
  const starts = [shelfOf('memory', ''), last, ''];
  const model = embedder.name;
  // Steps through the few models in use, where "all but this one" would read the whole index every time.
  const { rows } = await sql<{ id: number; text: string; shelf: string }>`
    with recursive models (name) as (
      select min(embedded_with) from passages
      union all
      select (select min(embedded_with) from passages where embedded_with > name) from models where name is not null
    ), turn as (
      select name, shelf from unnest(${starts}::text[]) with ordinality starts (after, rank), models,
      lateral (select shelf from passages where embedded_with = name and shelf > after order by shelf limit 1) waiting
      where name != ${model} order by rank, shelf limit 1
    )
    select id, text, shelf from turn,
    lateral (select id, text from passages where embedded_with = name and shelf = turn.shelf limit ${BATCH}) waiting
  `.execute(db);
  if (rows.length === 0) return undefined;

  const texts = rows.map(({ text }) => text);
  const vectors = await embedder.embed(texts, 'passage', signal);
  const embedded = rows.map(({ id }, index) => ({ id, ...toHalfvecs(vectors[index] ?? []) }));
  await sql`
    with marked as (
      update passages set embedded_with = ${model}
      where id in (select id from passages where id = any(${rows.map(({ id }) => id)}) for no key update skip locked)
      returning id, shelf
    )
    insert into embeddings (passage_id, shelf, model, vector, folded)
    select id, shelf, ${model}, whole::halfvec, folded::halfvec
    from marked join jsonb_to_recordset(${jsonb(embedded)}) as given (id bigint, whole text, folded text) using (id)
    on conflict (passage_id) do update set model = excluded.model, vector = excluded.vector, folded = excluded.folded
  `.execute(db);
  return rows[0]?.shelf;
}
