import { Readable } from 'node:stream';
import { create as contentDisposition } from 'content-disposition';
import type { FastifyReply } from 'fastify';
import mime from 'mime';

/** The agent wrote these bytes, so a browser must neither guess their type nor run them under our origin. */
export function sendDownload(
  reply: FastifyReply,
  path: string,
  { body, size }: { body: Readable; size?: number },
): FastifyReply {
  const name = path.split('/').findLast(Boolean) ?? 'workspace';
  return reply
    .headers({
      'content-type': mime.getType(name) ?? 'application/octet-stream',
      'content-disposition': contentDisposition(name),
      'content-security-policy': "sandbox; default-src 'none'",
      'x-content-type-options': 'nosniff',
      ...(size !== undefined && { 'content-length': size }),
    })
    .send(body);
}

export function sendPdf(reply: FastifyReply, { name, pdf }: { name: string; pdf: Buffer }): FastifyReply {
  return sendDownload(reply, name, { body: Readable.from([pdf]), size: pdf.length });
}
