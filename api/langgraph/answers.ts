import { Readable } from 'node:stream';
import type { FastifyInstance, FastifyReply } from 'fastify';
import type { StreamMode } from '../../contracts/langgraph.ts';
import { stopRun } from '../../core/actions/control-run.ts';
import { resultOf, streamSegment, type Followed } from '../../core/langgraph/follow.ts';
import type { Position } from '../../core/langgraph/position.ts';
import type { Frame } from '../../core/langgraph/translate.ts';
import type { Services } from '../../core/platform/services.ts';
import { identify } from '../authentication.ts';
import { STREAM_HEADERS, whileReadable } from '../event-stream.ts';

interface Reading {
  modes?: StreamMode[];
  from?: Position;
  cancelOnDisconnect: boolean;
}

type Answer = (reply: FastifyReply, followed: Followed, reading: Reading) => FastifyReply;

export function pathOf({ thread, segment }: Followed): string {
  return `/threads/${thread.threadId}/runs/${segment.id}`;
}

/** The two ways to answer for as long as a run takes. Their paths are relative to the API, as LangGraph's clients expect. */
export function createAnswers(api: FastifyInstance, services: Services): { stream: Answer; wait: Answer } {
  let closing = false;
  api.addHook('preClose', (done) => {
    closing = true;
    done();
  });

  function follow(
    reply: FastifyReply,
    followed: Followed,
    { modes = [], from, cancelOnDisconnect }: Reading,
  ): AsyncGenerator<Frame[], boolean> {
    reply.raw.on('close', () => {
      // A server that shuts down is not a reader who has left.
      if (!cancelOnDisconnect || closing || reply.raw.writableEnded) return;
      stopRun(services, followed.actor, followed.segment.runId).catch((error: unknown) =>
        reply.log.warn({ err: error }, 'A run was not cancelled'),
      );
    });
    void reply.header('content-location', pathOf(followed));
    return whileReadable(services, reply, followed.thread.id, (signal) =>
      streamSegment(services, followed, { modes, from }, signal),
    );
  }

  return {
    stream(reply, followed, reading) {
      const modes = reading.modes ?? followed.segment.modes;
      const batches = follow(reply, followed, { ...reading, modes });
      async function* body(): AsyncGenerator<string> {
        for await (const frames of batches) {
          yield (
            frames
              .map(({ id, event, data }) => `event: ${event}\ndata: ${JSON.stringify(data)}\nid: ${id}\n\n`)
              .join('') || '\n'
          );
        }
      }
      const query = new URLSearchParams(modes.map((mode): [string, string] => ['stream_mode', mode]));
      const location = `${pathOf(followed)}/stream?${query.toString()}`;
      return reply.headers({ ...STREAM_HEADERS, location }).send(Readable.from(body(), { objectMode: false }));
    },

    wait(reply, followed, reading) {
      const batches = follow(reply, followed, reading);
      async function* body(): AsyncGenerator<string> {
        // JSON may start with blank lines, which keep a long wait from timing out.
        for await (const _frames of batches) yield '\n';
        // Also refuses a reader who has lost access meanwhile.
        const actor = await identify(services, reply.request);
        yield JSON.stringify(await resultOf(services, { ...followed, actor }));
      }
      const headers = { ...STREAM_HEADERS, 'content-type': 'application/json', location: `${pathOf(followed)}/join` };
      return reply.headers(headers).send(Readable.from(body(), { objectMode: false }));
    },
  };
}
