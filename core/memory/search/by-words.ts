import { sql, type Expression, type SqlBool } from 'kysely';
import type { Database } from '../../platform/database.ts';
import { ID_RANGE } from './passages.ts';
import { EVERY_PASSAGE, termsOf } from './terms.ts';

// BM25, which Postgres's own ranking is not, with work that stops growing once a shelf is large.

/** Up to here a count is exact. Beyond, it follows from how soon that many of the random ids were reached. */
const SAMPLE = 200;
/** The passages that get a score, shared out from the rarest term on. */
const CANDIDATES = 1500;
const MOST_TERMS = 48;
const SCORED_TERMS = 16;
const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.4;

export interface Scored {
  id: number;
  score: number;
}

export interface Match extends Scored {
  previousId: number | null;
}

export interface TermCounts {
  /** Passages by shelf, for those that have any. */
  sizes: Map<string, number>;
  /** The query's terms that occur, rarest first. */
  terms: { term: string; count: number; shelves: Count[] }[];
}

interface Count {
  shelf: string;
  term: string;
  count: number;
}

export async function countTerms(db: Database, shelves: string[], query: string): Promise<TermCounts> {
  const [all = []] = await termsOf(db, [query]);
  const distinct = [...new Set(all)];
  // What a long message asks is at its start or its end, around what was pasted.
  const terms = distinct.filter((_term, index) => index < MOST_TERMS / 2 || index >= distinct.length - MOST_TERMS / 2);
  const { rows } = await sql<Count & { last: number }>`
    select shelves.shelf, terms.term, count, last
    from unnest(${shelves}::text[]) shelves (shelf), unnest(${[EVERY_PASSAGE, ...terms]}::text[]) terms (term),
    lateral (
      select count(*), max(passage_id) as last from (
        select passage_id from postings where shelf = shelves.shelf and term = terms.term
        order by passage_id limit ${SAMPLE}
      ) sample
    ) counted
    where count > 0
  `.execute(db);
  const counts = rows.map(({ shelf, term, count, last }) => ({
    shelf,
    term,
    count: count < SAMPLE ? count : Math.max(SAMPLE, Math.round(((SAMPLE - 1) * ID_RANGE) / last)),
  }));
  const byTerm = Map.groupBy(counts, ({ term }) => term);
  const sizes = new Map(byTerm.get(EVERY_PASSAGE)?.map(({ shelf, count }) => [shelf, count]));
  byTerm.delete(EVERY_PASSAGE);
  const found = Array.from(byTerm, ([term, on]) => ({ term, shelves: on, count: sum(on.map(({ count }) => count)) }));
  return { sizes, terms: found.sort((a, b) => a.count - b.count).slice(0, SCORED_TERMS) };
}

export async function findByWords(
  db: Database,
  termCounts: TermCounts,
  { allowed, limit }: { allowed: Expression<SqlBool>; limit: number },
): Promise<Match[]> {
  if (termCounts.terms.length === 0) return [];
  const total = sum([...termCounts.sizes.values()]);
  const parts = termCounts.terms.map(({ term, count }) => {
    const rarity = Math.log(1 + (Math.max(total - count, 0) + 0.5) / (count + 0.5));
    return sql`${rarity}::float8 * (1 - damping / (coalesce((terms -> ${term}::text)::float8, 0) + damping))`;
  });
  const reads = planReads(termCounts);
  const { rows } = await sql<Match>`
    with candidates as materialized (
      select id, previous_id, terms, length, created_at from passages where ${allowed} and id = any(array(
        select distinct passage_id
        from unnest(
          ${reads.map(({ shelf }) => shelf)}::text[], ${reads.map(({ term }) => term)}::text[],
          ${reads.map(({ count }) => count)}::int[]
        ) reads (shelf, term, count),
        lateral (
          select passage_id from postings where shelf = reads.shelf and term = reads.term
          order by passage_id limit reads.count
        ) posted
      ))
    ), damped as materialized (
      select *, ${SATURATION}::float8 * (
        ${1 - LENGTH_WEIGHT}::float8 + ${LENGTH_WEIGHT}::float8 * length / (select avg(length)::float8 from candidates)
      ) as damping from candidates
    )
    select id, previous_id, ${sql.join(parts, sql` + `)} as score from damped
    order by score desc, created_at desc limit ${limit}
  `.execute(db);
  return rows;
}

/** Each shelf has its own allowance, so that a large one cannot crowd out a small one. */
function planReads({ terms }: TermCounts): Count[] {
  const left = new Map<string, number>();
  return terms
    .flatMap(({ shelves }) => shelves)
    .flatMap(({ shelf, term, count }) => {
      const allowance = left.get(shelf) ?? CANDIDATES;
      left.set(shelf, allowance - count);
      return allowance > 0 ? [{ shelf, term, count: Math.max(allowance, SAMPLE) }] : [];
    });
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
