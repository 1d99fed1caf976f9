import type { FastifyError } from 'fastify';
import { z } from 'zod';
import { IdParams } from '../contracts/common.ts';
import { EventReceipt, MAX_EVENT_BYTES } from '../contracts/triggers.ts';
import { createReceiver } from '../core/automations/receive-event.ts';
import { clientMetadataOf } from '../core/connectors/oauth/client-metadata.ts';
import { publicUrl } from '../core/platform/addresses.ts';
import { Refusal } from '../core/platform/errors.ts';
import type { PlainRoutes } from './routes.ts';
import { OIDC_PROVIDER } from './sign-in/oidc.ts';

const METADATA_PATH = '/connector-authorizations/client.json';

/** What identity providers, OAuth servers and the senders of events call. */
export const serveCallbacks: PlainRoutes = (api, services) => {
  const { config } = services;
  const signedIn = {
    operationId: 'finishOidc',
    summary: 'Where the identity provider sends the browser back to',
    security: [],
    response: { 302: z.undefined().describe('To the console, or to /sign-in?error=CODE') },
  };
  api.get(`/auth/callback/${OIDC_PROVIDER}`, { schema: signedIn }, async (_request, reply) =>
    reply.redirect(await api.sessions.finishOidc(reply)),
  );

  const metadata = {
    operationId: 'getOAuthClientMetadata',
    summary: 'Describe this installation as an OAuth client',
    security: [],
    response: { 200: z.record(z.string(), z.unknown()) },
  };
  api.get(METADATA_PATH, { schema: metadata }, async () => ({
    client_id: `${publicUrl(config)}/api/v1${METADATA_PATH}`,
    ...clientMetadataOf(config),
    token_endpoint_auth_method: 'none',
  }));

  void api.register(async (scope) => serveHooks(scope.withTypeProvider(), services));
};

const serveHooks: PlainRoutes = (api, services) => {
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
