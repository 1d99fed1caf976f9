import { randomUUID } from 'node:crypto';
import { open, rm, writeFile, type FileHandle } from 'node:fs/promises';
import { STATUS_CODES } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Refusal } from '../platform/errors.ts';
import { truncate } from '../platform/text.ts';
import { USE_THE_SANDBOX } from './reader/job.ts';
import { bodyOf, request, type Egress } from './request.ts';

export interface Download extends AsyncDisposable {
  /** After redirects. */
  url: string;
  contentType: string;
  file: FileHandle;
}

const MAX_BYTES = 30_000_000;
const ACCEPT = 'text/html, application/xhtml+xml, text/markdown, application/pdf, text/plain;q=0.9, */*;q=0.5';

const NO_ACCESS = 'It may need a sign-in, or turn programs away. Try another source.';
const ADVICE: Record<number, string> = { 401: NO_ACCESS, 403: NO_ACCESS, 429: 'Try later, or another source.' };

/** People and models leave the scheme out. */
export function parseAddress(text: string): URL {
  const address = text.trim();
  const url = URL.parse(/^[a-z][a-z\d+.-]*:(?!\d)/i.test(address) ? address : `https://${address}`);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Refusal('invalid', `"${truncate(address, 200)}" is not an http or https address.`);
  if (url.username || url.password)
    throw new Refusal('invalid', 'The address holds a password. For a page that needs one, use curl.');
  url.hash = '';
  return url;
}

/** To disk, so that many downloads at once take none of the worker's memory. */
export function download(egress: Egress, url: URL): Promise<Download> {
  return request(egress, new Request(url, { headers: { accept: ACCEPT } }), async (response) => {
    const { ok, status, headers } = response;
    if (!ok) {
      const answered = `${new URL(response.url).host} answered ${status} (${STATUS_CODES[status] ?? 'unknown'}).`;
      throw new Refusal('invalid', `${answered} ${ADVICE[status] ?? ''}`.trim());
    }
    const file = await spool(bodyOf(response, MAX_BYTES, USE_THE_SANDBOX));
    const contentType = headers.get('content-type') ?? '';
    return { url: response.url, contentType, file, [Symbol.asyncDispose]: () => file.close() };
  });
}

/** A file that has lost its name before its first byte, so that a killed worker leaves nothing behind. */
async function spool(chunks: AsyncIterable<Uint8Array>): Promise<FileHandle> {
  const path = join(tmpdir(), `perdure-page-${randomUUID()}`);
  await using writing = await open(path, 'wx', 0o600);
  const reading = await open(path, 'r').finally(() => rm(path));
  try {
    await writeFile(writing, chunks);
    return reading;
  } catch (error) {
    await reading.close();
    throw error;
  }
}
