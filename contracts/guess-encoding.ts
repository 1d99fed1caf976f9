import { analyse } from 'chardet';
import { attempt } from './attempt.ts';

const SAMPLE_BYTES = 100_000;

/** The encodings that bytes may be in, likeliest first. A few Chinese words fit several equally well. */
export function guessEncodings(bytes: Uint8Array): string[] {
  if (attempt(() => new TextDecoder('utf-8', { fatal: true }).decode(bytes)) !== undefined) return ['utf-8'];
  return analyse(bytes.subarray(0, SAMPLE_BYTES))
    .toSorted((a, b) => b.confidence - a.confidence || Number(b.name === 'GB18030') - Number(a.name === 'GB18030'))
    .map(({ name }) => name.toLowerCase());
}
