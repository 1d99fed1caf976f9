import { RESULT_BYTES } from '../../contracts/sandbox-protocol-constants.ts';

/** Leaves room in a result for the notes. */
const PAGE_BYTES = RESULT_BYTES - 2000;
const NEWLINE = 0x0a;

export interface Page {
  bytes: Buffer;
  /** The number of the last line in `bytes`. */
  last: number;
  /** That line alone is longer than a page. */
  cut: boolean;
  /** Unknown if the text goes on for longer than we count. */
  total: number | undefined;
}

/** Whole lines from `offset` on, in bounded memory. After them up to `countBytes` are read only to count the lines. */
export async function takeLines(
  source: AsyncIterable<Buffer>,
  { offset, limit }: { offset: number; limit: number },
  countBytes: number,
  onFull?: () => void,
): Promise<Page> {
  const kept = Buffer.allocUnsafe(PAGE_BYTES);
  const page = { length: 0, last: offset - 1, cut: false };
  let [line, used, counted] = [1, 0, 0];
  let [full, midLine] = [false, false];
  const finish = (total?: number): Page => ({
    bytes: kept.subarray(0, page.length),
    last: page.last,
    cut: page.cut,
    total,
  });

  let broken = false;
  async function* chunks(): AsyncIterable<Buffer> {
    try {
      yield* source;
    } catch (error) {
      // What goes wrong after these lines is for the call that gets there.
      if (!full) throw error;
      broken = true;
    }
  }

  for await (const chunk of chunks()) {
    if (full && (counted += chunk.length) > countBytes) return finish();
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      midLine = newline === -1;
      const end = midLine ? chunk.length : newline + 1;
      if (line >= offset && !full) {
        const copied = chunk.copy(kept, used, start, end);
        used += copied;
        const overflows = copied < end - start;
        if (overflows ? line === offset : !midLine) Object.assign(page, { length: used, last: line, cut: overflows });
        full = overflows || page.last === offset + limit - 1;
        if (full) onFull?.();
      }
      if (!midLine) line++;
      start = end;
    }
  }
  if (broken) return finish();
  if (midLine && line >= offset && !full) Object.assign(page, { length: used, last: line });
  return finish(midLine ? line : line - 1);
}

/** Leaves out the character that a cut went through. */
export function decodePage({ bytes, cut }: Pick<Page, 'bytes' | 'cut'>, fatal = false): string {
  return new TextDecoder('utf-8', { fatal }).decode(bytes, { stream: cut });
}
