import { execFile, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ensurePrograms } from '../../launcher/programs.js';

export const SMALLEST_WHISPER = 'openai/whisper-tiny';

async function outputOf(program: string, args: string[]): Promise<Buffer<ArrayBuffer>> {
  const { stdout } = await promisify(execFile)(program, args, { encoding: 'buffer', maxBuffer: 100_000_000 });
  return Buffer.from(stdout);
}

/** Pages with no text layer. A tab starts the next column. Reading them needs the set `ocr`. */
export async function makeScan(pages: string[], kind: 'pdf' | 'png' = 'pdf'): Promise<Buffer<ArrayBuffer>> {
  const python = join(await ensurePrograms('sandbox', console.error), 'bin/python');
  return outputOf(python, [join(import.meta.dirname, 'make-scan.py'), kind, ...pages]);
}

export const canRecord = (): boolean => spawnSync('espeak-ng', ['--version']).status === 0;

/** A WAV file of English speech, which may hold `<break time="30s"/>`. Reading it needs the sets `audio` and `speech`. */
export async function makeRecording(words: string): Promise<Buffer<ArrayBuffer>> {
  const wav = await outputOf('espeak-ng', ['-m', '-s', '140', '--stdout', words]);
  // In a pipe, espeak-ng cannot go back to write the lengths.
  wav.writeUInt32LE(wav.length - 8, 4);
  wav.writeUInt32LE(wav.length - 44, 40);
  return wav;
}
