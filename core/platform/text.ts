/** Postgres refuses NUL anywhere, and half a surrogate pair in `jsonb`. Both become the replacement character. */
export function storable(text: string): string {
  return text.toWellFormed().replaceAll('\0', '\uFFFD');
}

/** At most `length` UTF-16 units, ending in an ellipsis if cut, and never in half a character. */
export function truncate(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

export function formatBytes(bytes: number): string {
  const units = ['bytes', 'kB', 'MB', 'GB', 'TB'];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${units[power]}`;
}

/** Cuts at the coarsest of `breaks` that give pieces within the limit. Joined, the pieces are the text. */
export function cutToFit(text: string, limit: number, sizeOf: (text: string) => number, breaks: RegExp[]): string[] {
  const [coarsest, ...finer] = breaks;
  if (!coarsest || sizeOf(text) <= limit) return [text];
  const pieces: string[] = [];
  let [piece, size] = ['', 0];
  for (const part of text.split(coarsest).flatMap((one) => cutToFit(one, limit, sizeOf, finer))) {
    const added = sizeOf(part);
    if (size + added > limit) {
      pieces.push(piece);
      [piece, size] = ['', 0];
    }
    piece += part;
    size += added;
  }
  return [...pieces, piece];
}
