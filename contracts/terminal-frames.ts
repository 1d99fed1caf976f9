// What an API process and a sandbox agent say about one terminal. The worker between them only carries the bytes.
// Free of zod, so that the sandbox agent can import it.

/** Keystrokes and output are bytes. A control message is JSON. */
export const FRAME = { bytes: 0, control: 1 } as const;
export const MAX_FRAME_BYTES = 2 ** 20;
/** A shell is held up while a reader is this far behind, so that Ctrl-C after a flood of output is felt at once. */
export const UNACKNOWLEDGED_BYTES = 256 * 1024;

const HEADER_BYTES = 5;

export interface Frame {
  type: number;
  data: Buffer;
}

export function bytesFrame(data: Buffer): Buffer {
  return frame(FRAME.bytes, data);
}

export function controlFrame(message: object): Buffer {
  return frame(FRAME.control, Buffer.from(JSON.stringify(message)));
}

function frame(type: number, data: Buffer): Buffer {
  const header = Buffer.alloc(HEADER_BYTES, type);
  header.writeUInt32BE(data.length, 1);
  return Buffer.concat([header, data]);
}

export async function* readFrames(chunks: AsyncIterable<Buffer>): AsyncIterable<Frame> {
  let unread: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    unread = unread.length > 0 ? Buffer.concat([unread, chunk]) : chunk;
    while (unread.length >= HEADER_BYTES) {
      const length = unread.readUInt32BE(1);
      if (length > MAX_FRAME_BYTES) throw new Error(`A terminal's frame has ${length} bytes, which is too many.`);
      const end = HEADER_BYTES + length;
      if (unread.length < end) break;
      yield { type: unread.readUInt8(0), data: unread.subarray(HEADER_BYTES, end) };
      unread = unread.subarray(end);
    }
  }
}
