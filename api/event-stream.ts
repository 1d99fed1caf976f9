import { Readable } from 'node:stream';
import type { FastifyReply } from 'fastify';
import type { RunEvent } from '../contracts/events.ts';
import { getConversation } from '../core/conversations/conversations.ts';
import { followEvents, type Following } from '../core/events/follow.ts';
import type { Services } from '../core/platform/services.ts';
import { shareRead } from '../core/platform/shared-reads.ts';
import { watchAccess } from './access-watch.ts';

export const STREAM_HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-store, no-transform',
  'x-accel-buffering': 'no',
};

/**
 * Only logged events carry an `id`, so `Last-Event-ID` is always a place in the log. The stream ends for whoever can no
 * longer read the conversation `readerOf`.
 */
export function sendEvents(
  services: Services,
  reply: FastifyReply,
  following: Following,
  readerOf = following.conversationId,
): FastifyReply {
  const batches = whileReadable(services, reply, readerOf, (signal) => followEvents(services, following, signal));
  async function* frames(): AsyncGenerator<string> {
    yield 'retry: 1000\n\n';
    try {
      let batch = await batches.next();
      for (; !batch.done; batch = await batches.next()) yield batch.value.map(frame).join('') || ': still here\n\n';
      // Without `end`, a reader reconnects. One who has lost access is then told why.
      if (batch.value) yield 'event: end\ndata: {}\n\n';
    } finally {
      await batches.return(false);
    }
  }
  return reply.headers(STREAM_HEADERS).send(Readable.from(frames(), { objectMode: false }));
}

/** Passes batches on while the reader is there and may read the conversation. Returns whether it got to their end. */
export function whileReadable<Batch>(
  services: Services,
  reply: FastifyReply,
  conversationId: string,
  produce: (signal: AbortSignal) => AsyncIterable<Batch>,
): AsyncGenerator<Batch, boolean> {
  const { db } = services;
  const left = new AbortController();
  reply.raw.on('close', () => left.abort());

  async function* guarded(): AsyncGenerator<Batch, boolean> {
    using access = watchAccess(services, reply.request, (actor) =>
      shareRead(db, ['conversation', actor, conversationId], () => getConversation(db, actor, conversationId)),
    );
    const over = AbortSignal.any([left.signal, access.lost]);
    try {
      for await (const batch of produce(over)) {
        await access.settled();
        if (over.aborted) break;
        yield batch;
      }
      return !over.aborted;
    } catch (error) {
      reply.log.warn({ err: error }, 'An event stream broke off');
      return false;
    }
  }
  return guarded();
}

function frame(event: RunEvent): string {
  return `${'seq' in event ? `id: ${event.seq}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
}
