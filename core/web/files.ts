import type { FileHandle } from 'node:fs/promises';
import { unescape } from 'node:querystring';
import { withHeadings } from '../../contracts/places.ts';
import type { ModelImage } from '../models/model.ts';
import { onRefusal, Refusal } from '../platform/errors.ts';
import { truncate } from '../platform/text.ts';
import { readPart } from '../sandboxes/call-sandbox.ts';
import { readWhole } from '../sandboxes/read-document.ts';
import type { Throwaway } from '../sandboxes/throwaway.ts';
import { MAX_CHARACTERS, ONLY_THE_START, type Reading } from './reader/job.ts';
import { disarm } from './untrusted.ts';

export interface FileReading extends Reading {
  image?: ModelImage;
}

export interface FileJob {
  url: string;
  file: FileHandle;
  /** Give it, or its `page`, as a picture. */
  look: boolean;
  page?: number;
  signal?: AbortSignal;
}

const LIMITS = { characters: MAX_CHARACTERS, seconds: 300 };
const HOW_TO_SEE = 'To see what is not shown, fetch it with its `page`, or download it with curl and use read_file.';

/** A download that is neither a page nor text, through the same reader as `read_file`. */
export async function readFetchedFile(box: Throwaway, job: FileJob): Promise<FileReading> {
  const name = truncate(unescape(new URL(job.url).pathname).split('/').findLast(Boolean) ?? 'the file', 200);
  const path = await box.put(name, job.file.createReadStream({ start: 0, autoClose: false }));
  const reading = job.look ? look(box, path, job) : read(box, path, name);
  const { text, ...rest } = await reading.catch(
    onRefusal(({ code, message }) => {
      // The cause may quote the file.
      throw new Refusal(code, disarm(message.replace(path, name)));
    }),
  );
  return { title: name, text: text.trimEnd(), ...rest };
}

/** The reader's notes may quote the file, so they go with its text and not with ours. */
const withRemarks = (notes: string[], text: string): string => [...notes.map((note) => `[${note}]`), text].join('\n');

async function read(box: Throwaway, path: string, name: string): Promise<Omit<FileReading, 'title'>> {
  const { cut, notes, ...document } = await readWhole(box, { path, name, limits: LIMITS });
  return {
    text: withRemarks(notes, withHeadings(document).text),
    notes: [...(document.text.includes('[Not shown: ') ? [HOW_TO_SEE] : []), ...(cut ? [ONLY_THE_START] : [])],
  };
}

async function look(box: Throwaway, path: string, { page, signal }: FileJob): Promise<Omit<FileReading, 'title'>> {
  const request = { path, page, offset: 1, limit: 2000 };
  const { text, notes, image } = await readPart(box.connection, request, signal ?? new AbortController().signal);
  return { text: withRemarks(notes, text), notes: [], image };
}
