import type { FastifyInstance, FastifyReply, FastifyRequest, FastifySchema } from 'fastify';
import type { FastifyPluginAsyncZod } from 'fastify-type-provider-zod';
import { z } from 'zod';
import { Id, IdempotencyHeaders } from '../contracts/common.ts';
import { FollowHeaders, RunEvent } from '../contracts/events.ts';
import { splitAddress, takesIdempotencyKey, type Params, type Parsed, type Route } from '../contracts/route.ts';
import * as table from '../contracts/routes/index.ts';
import type { Services } from '../core/platform/services.ts';
import { actOnce } from '../core/team/receipts.ts';
import { keepNumbersIn } from './exact-bodies.ts';

type Table = typeof table;

export type RequestTo<R extends Route> = Omit<FastifyRequest, 'params' | 'query' | 'body'> & {
  params: Params<R>;
  query: Parsed<R, 'query'>;
  body: Parsed<R, 'body'>;
} & (R extends { returns: 'events' } ? { headers: z.output<typeof FollowHeaders> } : unknown);

type Answer<R> = R extends { returns: z.ZodUndefined }
  ? void
  : R extends { returns: z.ZodType }
    ? Parsed<R, 'returns'>
    : R extends { returns: string }
      ? FastifyReply
      : unknown;

export type HandlersOf<Routes> = {
  [Name in keyof Routes]: Routes[Name] extends infer R extends Route
    ? (request: RequestTo<R>, reply: FastifyReply) => Answer<R> | Promise<Answer<R>>
    : never;
};

/** Answers each route of one resource, by calling `core` with the acting member. */
export type Handlers<Resource extends keyof Table> = (
  services: Services,
  server: FastifyInstance,
) => HandlersOf<Table[Resource]>;

/** Adds routes that follow another system's protocol, and so are not in the table or the client. */
export type PlainRoutes = (api: Parameters<FastifyPluginAsyncZod>[0], services: Services) => void;

type Handler = (request: FastifyRequest, reply: FastifyReply) => unknown;

export function serveRoutes(
  api: FastifyInstance,
  services: Services,
  handlers: { [Resource in keyof Table]: Handlers<Resource> },
): void {
  for (const [resource, routes] of Object.entries(table)) {
    // Each takes what its own route's schemas let through.
    const answers = handlers[resource as keyof Table](services, api) as unknown as Record<string, Handler>;
    for (const [name, route] of Object.entries<Route>(routes)) {
      const serve = async (scope: FastifyInstance): Promise<void> =>
        serveRoute(scope, route, onceForKey(services, route, answers[name] as Handler));
      // A parser holds for a whole scope.
      void (route.exact || route.body === 'bytes' ? api.register(serve) : serve(api));
    }
  }
}

/** A repeat is then the same act, and gets the first answer. */
function onceForKey(services: Services, route: Route, handle: Handler): Handler {
  if (!takesIdempotencyKey(route)) return handle;
  return (request, reply) => {
    const { actor, headers, params, query, body } = request;
    const key = headers['idempotency-key']?.toString();
    const act = (): unknown => handle(request, reply);
    return key ? actOnce(services, { actor, key, request: [route.id, params, query, body] }, act) : act();
  };
}

function serveRoute(scope: FastifyInstance, route: Route, handle: Handler): void {
  const { method, path: url } = splitAddress(route);
  const { returns, status = returns ? 200 : 204, bodyLimit } = route;
  if (route.exact) keepNumbersIn(scope, route.exact);
  if (route.body === 'bytes') {
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('*', (_request, _body, done) => done(null));
  }
  const schema = { ...describeRequest(route), response: { [status]: describeAnswer(route) } };
  scope.route({
    method,
    url,
    schema,
    bodyLimit,
    async handler(request, reply) {
      const answer = await handle(request, reply);
      // A stream has been sent by its handler.
      return typeof returns === 'string' || reply.sent ? reply : reply.status(status).send(returns && answer);
    },
  });
}

function describeRequest(route: Route): FastifySchema {
  const { id: operationId, summary, description, query, body } = route;
  const ids = route.address.match(/(?<=:)\w+/g)?.map((name) => [name, Id] as const);
  const params = route.params ?? (ids && z.object(Object.fromEntries(ids)));
  return {
    operationId,
    summary,
    description,
    ...(route.public && { security: [] }),
    ...(params && { params }),
    ...(query && { querystring: query }),
    ...(typeof body === 'object' && { body }),
    ...(route.returns === 'events' && { headers: FollowHeaders }),
    ...(takesIdempotencyKey(route) && { headers: IdempotencyHeaders }),
  };
}

function describeAnswer({ returns = z.undefined().describe('Done') }: Route): unknown {
  if (returns === 'bytes')
    return { description: 'The bytes', content: { 'application/octet-stream': { schema: z.file() } } };
  if (returns === 'events')
    return { description: 'Server-sent events', content: { 'text/event-stream': { schema: RunEvent } } };
  return returns;
}
