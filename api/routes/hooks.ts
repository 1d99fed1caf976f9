import type { FastifyError } from 'fastify';
import { IdParams } from '../../contracts/common.ts';
import { EventReceipt, MAX_EVENT_BYTES } from '../../contracts/triggers.ts';
import { createReceiver } from '../../core/automations/receive-event.ts';
import { Refusal } from '../../core/platform/errors.ts';
import type { Routes } from '../routes.ts';

export const hookRoutes: Routes = (api, services) => {
  const receiveEvent = createReceiver(services);
  // A signature covers the bytes as they came.
  api.removeAllContentTypeParsers();
  api.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  api.setErrorHandler((error: FastifyError) => {
    if (error.statusCode !== 413) throw error;
    throw new Refusal('too_large', 'The event is over the limit of 1 MiB. Send a link to the content instead.');
  });

  const schema = {
    operationId: 'receiveEvent',
    summary: "Send an event to a trigger, signed with the trigger's secret",
    description: 'The body is JSON, a form or text, of up to 1 MiB. A 2xx means that the event is stored.',
    security: [],
    params: IdParams,
    response: { 200: EventReceipt, 202: EventReceipt },
  };
  api.post('/hooks/:id', { schema, bodyLimit: MAX_EVENT_BYTES }, async ({ params, headers, body }, reply) => {
    const receipt = await receiveEvent(params.id, headers, Buffer.isBuffer(body) ? body : Buffer.alloc(0));
    return reply.status(receipt.duplicate ? 200 : 202).send(receipt);
  });
};
