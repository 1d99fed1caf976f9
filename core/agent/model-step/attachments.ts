import mime from 'mime';
import type { FileRead } from '../../../contracts/sandbox-protocol.ts';
import { isOutage, Refusal } from '../../platform/errors.ts';
import type { AgentConnection } from '../../sandboxes/agent-connection.ts';
import { readPart } from '../../sandboxes/call-sandbox.ts';
import { withNotes } from '../../tools/notes.ts';
import { BYTES_PER_TOKEN, shorten } from '../context.ts';

// A model that is told only a file's name may answer without opening it, so its text comes with the message.

export interface Attached {
  path: string;
  bytes: number;
}

const WHOLE_BYTES = 8000;
const HEAD_LINES = 20;
/** Shown more of a table, a small model works out the answer in its head, and wrongly. */
const SMALL_MODEL = { lines: 8, bytes: 1500 };
const WINDOW_SHARE = 0.1;
const ALL_FILES_BYTES = 24_000;
const MOST_FILES = 10;
const READ_MS = 10_000;
/** `.ts` counts as a video. */
const NOT_TEXT = /^(image\/|audio\/|video\/(?!mp2t)|application\/(pdf|g?zip|msword|vnd\.|x-tar|x-7z))/;

/** The text of each small text file and the start of each large one, and the versions of those that are shown whole. */
export async function showAttachments(
  connection: AgentConnection,
  attached: Attached[],
  { small, contextTokens }: { small: boolean; contextTokens: number },
): Promise<{ texts: string[]; versions: (string | undefined)[] }> {
  const files = attached.filter(({ path }) => !NOT_TEXT.test(mime.getType(path) ?? '')).slice(0, MOST_FILES);
  const share = Math.min(contextTokens * WINDOW_SHARE * BYTES_PER_TOKEN, ALL_FILES_BYTES) / files.length;
  const room = Math.min(share, small ? SMALL_MODEL.bytes : WHOLE_BYTES);
  const signal = AbortSignal.timeout(READ_MS);
  const texts: string[] = [];
  const versions: (string | undefined)[] = [];
  for (const { path, bytes } of files) {
    const limit = small ? SMALL_MODEL.lines : bytes <= room ? WHOLE_BYTES : HEAD_LINES;
    const read = await readPart(connection, { path, offset: 1, limit }, signal).catch((error: unknown) => {
      // The model meets the same refusal, with its reason, if it reads the file.
      if (signal.aborted || (error instanceof Refusal && !isOutage(error))) return undefined;
      throw error;
    });
    if (!read?.text.trim()) continue;
    const text = shorten(read.text, room);
    const whole = read.ends === true && text === read.text;
    texts.push(describe({ ...read, text }, whole));
    if (whole) versions.push(read.version);
  }
  return { texts, versions };
}

function describe({ path, text, notes }: FileRead, whole: boolean): string {
  // Longer than any in the text, which so stays as it is and cannot speak as the person.
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
  const lead = whole ? `The file ${path} holds:` : `The file ${path} starts like this. It is only a sample:`;
  return withNotes(`${lead}\n${fence}\n${text.replace(/\n$/, '')}\n${fence}`, notes);
}
