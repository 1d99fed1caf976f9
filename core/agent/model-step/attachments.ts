import mime from 'mime';
import type { FileRead, ReadRequest } from '../../../contracts/sandbox-protocol.ts';
import type { RoutedModel } from '../../models/gateway.ts';
import type { ModelImage } from '../../models/model.ts';
import { isOutage, Refusal } from '../../platform/errors.ts';
import type { AgentConnection } from '../../sandboxes/agent-connection.ts';
import { listFiles, readPart } from '../../sandboxes/call-sandbox.ts';
import { withNotes } from '../../tools/notes.ts';
import { BYTES_PER_TOKEN, shorten, TOKENS_PER_IMAGE } from '../context.ts';

// A model that is told only a file's name may answer without opening it, so its content comes with the message.

export interface Attached {
  /** That of a folder ends with a slash. */
  path: string;
  bytes: number;
}

export interface Shown {
  texts: string[];
  /** Of the files that are shown whole. */
  versions: (string | undefined)[];
  images: ModelImage[];
}

type Reader = Pick<RoutedModel, 'small' | 'blind' | 'contextTokens'>;

const WHOLE_BYTES = 8000;
const HEAD_LINES = 20;
/** Shown more of a table, a small model works out the answer in its head, and wrongly. */
const SMALL_MODEL = { lines: 8, bytes: 1500 };
const WINDOW_SHARE = { text: 0.1, images: 0.25 };
const ALL_FILES_BYTES = 24_000;
const MOST_FILES = 10;
const READ_MS = { texts: 10_000, images: 60_000 };
/** `.ts` counts as a video. */
const NOT_TEXT = /^(image\/|audio\/|video\/(?!mp2t)|application\/(pdf|g?zip|msword|vnd\.|x-tar|x-7z))/;
const PICTURE = /^image\/(?!svg)/;

const typeOf = ({ path }: Attached): string => mime.getType(path) ?? '';

export async function showAttachments(
  connection: AgentConnection,
  attached: Attached[],
  model: Reader,
): Promise<Shown> {
  const pictures = attached.filter((file) => PICTURE.test(typeOf(file)));
  const others = attached.filter((file) => !NOT_TEXT.test(typeOf(file)));
  const [written, seen] = await Promise.all([
    showTexts(connection, others.slice(0, MOST_FILES), model),
    showPictures(connection, pictures, model),
  ]);
  return { ...written, texts: [...written.texts, ...seen.texts], images: seen.images };
}

/** The text of each small file, the start of each large one, and the names in a folder. */
async function showTexts(
  connection: AgentConnection,
  files: Attached[],
  { small, contextTokens }: Reader,
): Promise<Omit<Shown, 'images'>> {
  const share = Math.min(contextTokens * WINDOW_SHARE.text * BYTES_PER_TOKEN, ALL_FILES_BYTES) / files.length;
  const room = Math.min(share, small ? SMALL_MODEL.bytes : WHOLE_BYTES);
  const signal = AbortSignal.timeout(READ_MS.texts);
  const texts: string[] = [];
  const versions: (string | undefined)[] = [];
  for (const { path, bytes } of files) {
    if (path.endsWith('/')) {
      const found = await listFiles(connection, path, signal).catch(unlessRefused(signal));
      const which = found?.complete ? 'these files' : 'these files and more';
      if (found) texts.push(`The folder ${path} holds ${which}:\n${fenced(shorten(found.text, room))}`);
      continue;
    }
    const limit = small ? SMALL_MODEL.lines : bytes <= room ? WHOLE_BYTES : HEAD_LINES;
    const read = await tryReading(connection, { path, offset: 1, limit }, signal);
    if (!read?.text.trim()) continue;
    const text = shorten(read.text, room);
    const whole = read.ends === true && text === read.text;
    const lead = whole ? `The file ${path} holds:` : `The file ${path} starts like this. It is only a sample:`;
    texts.push(withNotes(`${lead}\n${fenced(text)}`, read.notes));
    if (whole) versions.push(read.version);
  }
  return { texts, versions };
}

/** As read_file gives them. A model without vision gets their text, and they are kept for a later model that has it. */
async function showPictures(
  connection: AgentConnection,
  files: Attached[],
  { contextTokens, blind }: Reader,
): Promise<Omit<Shown, 'versions'>> {
  const fitting = Math.floor((contextTokens * WINDOW_SHARE.images) / TOKENS_PER_IMAGE);
  const most = Math.max(1, Math.min(fitting, MOST_FILES));
  const signal = AbortSignal.timeout(READ_MS.images);
  const texts: string[] = [];
  const images: ModelImage[] = [];
  for (const { path } of files) {
    const request = { path, offset: 1, limit: WHOLE_BYTES, ocr: blind };
    const read = images.length < most ? await tryReading(connection, request, signal) : undefined;
    if (!read?.image) {
      texts.push(`The image ${path} is not shown here. Open it with read_file${blind ? ' and ocr=true' : ''}.`);
      continue;
    }
    const words = read.text.trim() && `\n${fenced(shorten(read.text, TOKENS_PER_IMAGE * BYTES_PER_TOKEN))}`;
    texts.push(withNotes(`Attached image ${images.push(read.image)} is ${path}.${words}`, read.notes));
  }
  return { texts, images };
}

function tryReading(
  connection: AgentConnection,
  request: ReadRequest,
  signal: AbortSignal,
): Promise<FileRead | undefined> {
  return readPart(connection, request, signal).catch(unlessRefused(signal));
}

/** The model meets the same refusal, with its reason, if it reads the file. */
function unlessRefused(signal: AbortSignal): (error: unknown) => undefined {
  return (error) => {
    if (signal.aborted || (error instanceof Refusal && !isOutage(error))) return undefined;
    throw error;
  };
}

function fenced(text: string): string {
  // Longer than any in the text, which so stays as it is and cannot speak as the person.
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
  return `${fence}\n${text.replace(/\n$/, '')}\n${fence}`;
}
