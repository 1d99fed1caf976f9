import type { IncomingMessage } from 'node:http';
import { MAX_UPLOAD_BYTES } from '../contracts/uploads.ts';
import { tooLargeToUpload } from '../core/conversations/uploads.ts';
import { Refusal } from '../core/platform/errors.ts';

/** The body of a request that is one file. */
export function fileIn(request: IncomingMessage, name: string): AsyncIterable<Uint8Array> {
  const { headers } = request;
  if (Number(headers['content-length']) > MAX_UPLOAD_BYTES) throw tooLargeToUpload(name);
  if (headers['content-type']?.startsWith('multipart/form-data')) {
    throw new Refusal(
      'invalid',
      'Send the bytes of the file as the body, not a form. With curl, use --data-binary @FILE.',
    );
  }
  // Left open on a refusal, so that the sender gets the reason and not a reset connection.
  return request.iterator({ destroyOnReturn: false });
}
