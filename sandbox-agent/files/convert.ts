import { AGENT_FOLDER } from '../../contracts/sandbox-protocol-constants.ts';
import type { FileRead } from '../../contracts/sandbox-protocol.ts';
import { Failure } from '../failure.ts';
import { runProgram, type ProgramOptions } from './program.ts';

// Without the packages and settings of the workspace, which could break it.
const CONVERTER = ['-E', '-s', '-B', '-W', 'ignore', `${AGENT_FOLDER}/convert/main.py`];
/** Just over the converter's own limit, whose refusal says more. */
const SECONDS = 280;

export interface Converted extends Pick<FileRead, 'notes' | 'image'> {
  /** In UTF-8. Made only as far as it is read. */
  text: AsyncIterable<Buffer>;
  /** Python's name for it, if the file is text. */
  encoding?: string;
}

async function* runConverter(action: string, request: object, options: ProgramOptions): AsyncGenerator<Buffer> {
  try {
    yield* runProgram('python3', [...CONVERTER, action, JSON.stringify(request)], { ...options, seconds: SECONDS });
  } catch (error) {
    // The lines before the refusal are progress.
    throw error instanceof Failure ? new Failure(error.code, error.message.split('\n').at(-1) ?? '') : error;
  }
}

/** `view` gives any file as text for reading. `decode` gives a text file exactly, so that it can be written back. */
export async function convert(action: 'view' | 'decode', request: object, signal?: AbortSignal): Promise<Converted> {
  const output = runConverter(action, request, { signal });
  // The first line describes the rest.
  let start = Buffer.alloc(0);
  while (!start.includes('\n')) {
    const next = await output.next();
    if (next.done) throw new Error('the converter gave nothing');
    start = Buffer.concat([start, next.value]);
  }
  const end = start.indexOf('\n');
  async function* text(): AsyncIterable<Buffer> {
    yield start.subarray(end + 1);
    yield* output;
  }
  return { ...(JSON.parse(start.toString('utf8', 0, end)) as Omit<Converted, 'text'>), text: text() };
}

export async function encode(text: string, path: string, encoding: string): Promise<Buffer> {
  return Buffer.concat(await Array.fromAsync(runConverter('encode', { path, encoding }, { input: Buffer.from(text) })));
}
