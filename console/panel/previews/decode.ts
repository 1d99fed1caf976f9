import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-browser.js';
import { attempt } from '../../../contracts/attempt.ts';

const SAMPLE = 8192;

/** For showing only, so it may guess where `decodeText` refuses. Undefined if the bytes are not text. */
export function guessText(bytes: Uint8Array): string | undefined {
  if (getBOMEncoding(bytes)) return legacyHookDecode(bytes);
  const sample = bytes.subarray(0, SAMPLE);
  const zeros = sample.filter((byte) => byte === 0).length;
  // Fixed-width exports pad a few values with NUL.
  if (zeros > 0) return zeros < sample.length / 4 ? decodeStrictly(bytes, 'utf-8')?.replaceAll('\0', '') : undefined;
  return (
    decodeStrictly(bytes, 'utf-8') ??
    (looksChinese(bytes) ? decodeStrictly(bytes, 'gb18030') : undefined) ??
    new TextDecoder('windows-1252').decode(bytes)
  );
}

function decodeStrictly(bytes: Uint8Array, encoding: string): string | undefined {
  return attempt(() => new TextDecoder(encoding, { fatal: true }).decode(bytes));
}

/** "Müller" is valid GBK too. But accents stand alone among ASCII letters, and the bytes of Chinese come in runs. */
function looksChinese(bytes: Uint8Array): boolean {
  let [high, inRuns] = [0, 0];
  for (const [index, byte] of bytes.entries()) {
    if (byte < 0x80) continue;
    high++;
    if ((bytes[index - 1] ?? 0) >= 0x80 || (bytes[index + 1] ?? 0) >= 0x80) inRuns++;
    if (high === SAMPLE) break;
  }
  return inRuns > high * 0.8;
}
