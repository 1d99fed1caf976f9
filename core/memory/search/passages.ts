import { randomBytes } from 'node:crypto';
import { sql } from 'kysely';
import type { SearchArea } from '../../../contracts/memory.ts';
import { jsonb, type Row, type Transaction } from '../../platform/database.ts';
import { cutToFit } from '../../platform/text.ts';
import { EVERY_PASSAGE, termsOf } from './terms.ts';

export const ID_RANGE = 2 ** 53;
const BATCH = 1000;
/** Within the 512 tokens that small embedding models read, also in Chinese. */
const PASSAGE_BYTES = 1200;
const BREAKS = [/(?=^#{1,6} )/m, /(?<=\n\n)/, /(?<=\n)/, /(?<=[.!?] |[。！？])/, /(?<= )/, /(?<=[^])/u];

export type NewPassage = Pick<Row<'passages'>, 'shelf' | 'kind' | 'text'> &
  Partial<Pick<Row<'passages'>, 'memoryId' | 'documentId' | 'conversationId' | 'messageId' | 'place'>> & {
    /** Words that find it too, such as its document's name. */
    heading?: string;
  };

export function shelfOf(area: SearchArea, ownerId: string): string {
  return `${area.charAt(0)}:${ownerId}`;
}

export async function addPassages(tx: Transaction, passages: NewPassage[]): Promise<void> {
  for (let start = 0; start < passages.length; start += BATCH) {
    const batch = passages.slice(start, start + BATCH);
    const terms = await termsOf(
      tx,
      batch.map(({ heading = '', text }) => `${heading}\n${text}`),
    );
    const ids = batch.map(randomId);
    const rows = batch.map((passage, index) => ({
      ...passage,
      id: ids[index],
      previousId: ids[index - 1],
      ...counted(terms[index] ?? []),
    }));
    await sql`
      with added as (
        insert into passages (
          id, previous_id, shelf, kind, memory_id, document_id, conversation_id, message_id, place, text, terms, length
        )
        select * from jsonb_to_recordset(${jsonb(rows)}) as (
          id bigint, "previousId" bigint, shelf text, kind text, "memoryId" text, "documentId" text,
          "conversationId" text, "messageId" text, place jsonb, text text, terms jsonb, length int
        )
        returning id, shelf, terms
      )
      insert into postings (shelf, term, passage_id)
      select shelf, jsonb_object_keys(terms), id from added union all select shelf, ${EVERY_PASSAGE}, id from added
    `.execute(tx);
  }
}

export function cutIntoPassages(text: string): string[] {
  return cutToFit(text, PASSAGE_BYTES, (part) => Buffer.byteLength(part), BREAKS);
}

/** The pieces that are worth indexing. */
export function passagesOf(text: string): string[] {
  return cutIntoPassages(text)
    .map((piece) => piece.trim())
    .filter(Boolean);
}

function counted(terms: string[]): { terms: Record<string, number>; length: number } {
  const counts = new Map<string, number>();
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  return { terms: Object.fromEntries(counts), length: terms.length };
}

function randomId(): number {
  return Number(randomBytes(8).readBigUInt64BE() % BigInt(ID_RANGE));
}
