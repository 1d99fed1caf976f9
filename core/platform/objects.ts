import { createHash } from 'node:crypto';
import http from 'node:http';
import https from 'node:https';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { Client, type BucketItem } from 'minio';
import { required, type Config } from './config.ts';
import { codeOf, Refusal } from './errors.ts';

export interface ObjectInfo {
  key: string;
  size: number;
}

export interface ByteRange {
  offset: number;
  /** To the end if left out. */
  length?: number;
}

/** One bucket, through calls that every S3 store has. A store that is away or silent fails as an outage. */
export interface ObjectStore {
  ensureBucket(): Promise<void>;
  /** All or nothing. A stream may be of any length: memory stays flat. */
  put(key: string, content: Uint8Array | AsyncIterable<Uint8Array>): Promise<{ size: number }>;
  /** The whole object in memory. Refuses a missing one as `not_found`. */
  get(key: string, range?: ByteRange): Promise<Buffer>;
  /** Read it to its end or destroy it. Refuses a missing object as `not_found`. */
  stream(key: string, range?: ByteRange): Promise<Readable>;
  stat(key: string): Promise<ObjectInfo | undefined>;
  /** Keys that do not exist are fine. */
  remove(keys: string[]): Promise<void>;
  /** In the order of their keys. */
  list(prefix: string): AsyncIterable<ObjectInfo>;
}

// S3 allows 10,000 parts, so an object can have 160 GiB.
const PART_BYTES = 16 * 1024 * 1024;
const BUSY_STATUSES = new Set([408, 429, 499, 500, 502, 503, 504, 507, 520]);

export function openObjectStore(config: Config, { silenceMs = 30_000 } = {}): ObjectStore {
  const client = createClient(config, silenceMs);
  const bucket = config.S3_BUCKET;

  async function stream(key: string, range?: ByteRange): Promise<Readable> {
    try {
      if (!range) return await client.getObject(bucket, key);
      if (range.length !== 0) return await client.getPartialObject(bucket, key, range.offset, range.length);
      // HTTP cannot ask for no bytes, and the client would read 0 as "all".
      await client.statObject(bucket, key);
      return Readable.from([], { objectMode: false });
    } catch (cause) {
      throw isMissing(cause) ? new Refusal('not_found', `The object store has no ${key}.`, { cause }) : cause;
    }
  }

  return {
    stream,
    get: async (key, range) => buffer(await stream(key, range)),
    put: (key, content) => upload(client, bucket, key, content instanceof Uint8Array ? [content] : content),

    async ensureBucket() {
      if (await client.bucketExists(bucket)) return;
      await client.makeBucket(bucket, config.S3_REGION).catch((error: unknown) => {
        if (codeOf(error) !== 'BucketAlreadyOwnedByYou') throw error;
      });
    },

    async stat(key) {
      try {
        const { size } = await client.statObject(bucket, key);
        return { key, size };
      } catch (error) {
        if (isMissing(error)) return undefined;
        throw error;
      }
    },

    async remove(keys) {
      const failures = await client.removeObjects(bucket, keys);
      if (failures.length > 0) {
        throw new Error(`The object store kept ${failures.length} objects, first: ${JSON.stringify(failures[0])}`);
      }
    },

    async *list(prefix) {
      for await (const item of client.listObjectsV2(bucket, prefix, true) as AsyncIterable<BucketItem>) {
        if (item.name !== undefined) yield { key: item.name, size: item.size };
      }
    },
  };
}

function isMissing(error: unknown): boolean {
  return ['NoSuchKey', 'NotFound'].includes(codeOf(error) ?? '');
}

type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** The client's own streaming upload hangs when its source fails, and joins any unfinished upload of the same key. */
async function upload(
  client: Client,
  bucketName: string,
  objectName: string,
  chunks: Chunks,
): Promise<{ size: number }> {
  const send = (body: Buffer, query?: string): Promise<Pick<http.IncomingMessage, 'headers'>> => {
    const headers = { 'Content-Length': body.length, 'Content-MD5': createHash('md5').update(body).digest('base64') };
    return client.makeRequestAsyncOmit({ method: 'PUT', bucketName, objectName, query, headers }, body);
  };
  const sent: { part: number; etag?: string }[] = [];
  let uploadId: string | undefined;
  let size = 0;
  try {
    for await (const body of inParts(chunks)) {
      size += body.length;
      if (size < PART_BYTES) {
        await send(body);
      } else if (body.length > 0) {
        uploadId ??= await client.initiateNewMultipartUpload(bucketName, objectName, {});
        const part = sent.length + 1;
        const { headers } = await send(body, `partNumber=${part}&uploadId=${encodeURIComponent(uploadId)}`);
        sent.push({ part, etag: headers.etag?.replaceAll('"', '') });
      }
    }
    if (uploadId) await client.completeMultipartUpload(bucketName, objectName, uploadId, sent);
    return { size };
  } catch (error) {
    // Only tidying: the parts of an unfinished upload are never visible.
    if (uploadId) await client.abortMultipartUpload(bucketName, objectName, uploadId).catch(() => {});
    throw error;
  }
}

/** Full parts, and then one that is shorter, perhaps empty. */
async function* inParts(chunks: Chunks): AsyncGenerator<Buffer> {
  let held: Uint8Array[] = [];
  let room = PART_BYTES;
  for await (let chunk of chunks) {
    while (chunk.length >= room) {
      yield Buffer.concat([...held, chunk.subarray(0, room)]);
      [held, chunk, room] = [[], chunk.subarray(room), PART_BYTES];
    }
    held.push(chunk);
    room -= chunk.length;
  }
  yield Buffer.concat(held);
}

function createClient(config: Config, silenceMs: number): Client {
  const endpoint = new URL(required(config, 'S3_ENDPOINT'));
  const useSSL = endpoint.protocol === 'https:';
  const transport = useSSL ? https : http;
  const away = (what: string): Refusal => new Refusal('unavailable', `The object store at ${endpoint.origin} ${what}.`);

  /** The client has no time limit, and reports a busy store with an error that has no code. */
  function request(
    options: http.RequestOptions,
    respond: (response: http.IncomingMessage) => void,
  ): http.ClientRequest {
    const silent = (): Refusal => away(`sent nothing for ${silenceMs / 1000} s`);
    const giveUp = (): void => void outgoing.destroy(silent());
    const outgoing = transport.request({ ...options, timeout: silenceMs }, (response) => {
      outgoing.off('timeout', giveUp);
      if (BUSY_STATUSES.has(response.statusCode ?? 0)) {
        outgoing.destroy(away(`is not ready (${response.statusCode})`));
        return;
      }
      // With bytes waiting, it is our reader that is slow.
      response.on('timeout', () =>
        response.readableLength > 0 ? response.setTimeout(silenceMs) : response.destroy(silent()),
      );
      respond(response);
    });
    return outgoing.on('timeout', giveUp);
  }

  return new Client({
    endPoint: endpoint.hostname.replace(/^\[|\]$/g, ''),
    port: endpoint.port ? Number(endpoint.port) : undefined,
    useSSL,
    accessKey: required(config, 'S3_ACCESS_KEY_ID'),
    secretKey: required(config, 'S3_SECRET_ACCESS_KEY'),
    region: config.S3_REGION,
    transport: { request: request as typeof http.request },
    transportAgent: new transport.Agent({ keepAlive: true }),
  });
}
