/** The best places to end a part, best first. */
const BREAKS = ['\n\n', '\n', ' ', '。'];

/** However little room is left, so that reading on always gets further. */
export const MIN_PART_BYTES = 200;

/** Where the part that starts at `from` ends: within that many bytes, at a break in its last third if there is one. */
export function endOfPart(text: string, from: number, bytes: number): number {
  const { read } = new TextEncoder().encodeInto(text.slice(from, from + bytes + 1), new Uint8Array(bytes));
  if (from + read >= text.length) return text.length;
  const part = text.slice(from, from + read);
  const ends = BREAKS.map((mark) => part.lastIndexOf(mark) + mark.length);
  return from + (ends.find((end) => end > (read * 2) / 3) ?? read);
}
