import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { hasZodFastifySchemaValidationErrors } from 'fastify-type-provider-zod';
import { ERROR_STATUS, type ErrorBody } from '../contracts/errors.ts';
import { isOutage, RateLimited, Refusal } from '../core/platform/errors.ts';
import { StaleSave } from '../core/platform/stale-saves.ts';

export const BODY_LIMIT = 2 * 1024 * 1024;

export function handleErrors(server: FastifyInstance): void {
  server.setErrorHandler(replyWithError);
  server.setNotFoundHandler((request) => {
    const route = `${request.method} ${request.url.split('?')[0]}`;
    throw new Refusal('not_found', `There is no route ${route}. /api/v1/openapi.json lists them.`);
  });
}

export function replyWithError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): void {
  const { code, message } = prepareErrorReply(error, request, reply);
  const current = error instanceof StaleSave ? error.current : undefined;
  void reply.send({ error: { code, message, current } } satisfies ErrorBody);
}

/** Sets all of the answer but its body, whose shape is each protocol's own. */
export function prepareErrorReply(
  error: FastifyError,
  request: FastifyRequest,
  reply: FastifyReply,
): Pick<Refusal, 'code' | 'message'> {
  const { code, message } = explain(error, request);
  if (code === 'internal') request.log.error({ err: error, route: request.routeOptions.url }, 'A request failed');
  if (code === 'unavailable') void reply.header('retry-after', 1);
  if (error instanceof RateLimited) void reply.header('retry-after', error.retryAfterSeconds);
  if (code === 'unauthenticated') void reply.header('www-authenticate', 'Bearer');
  const status = error.statusCode === 415 ? 415 : ERROR_STATUS[code];
  // A download may have set these before it failed.
  void reply.removeHeader('content-disposition').removeHeader('content-length');
  void reply.status(status).type('application/json');
  return { code, message };
}

function explain(error: FastifyError, request: FastifyRequest): Pick<Refusal, 'code' | 'message'> {
  if (error instanceof Refusal) return error;
  if (hasZodFastifySchemaValidationErrors(error)) {
    const problems = error.validation.map(({ instancePath, message }) => {
      const field = instancePath.slice(1).replaceAll('/', '.') || error.validationContext;
      return `${field}: ${message}`;
    });
    return { code: 'invalid', message: problems.slice(0, 10).join('; ') };
  }
  if (error.statusCode === 413) {
    const limit = `${Number((request.routeOptions.bodyLimit / 2 ** 20).toFixed(1))} MiB`;
    return {
      code: 'too_large',
      message: `The request is over the limit of ${limit}. Send large content as an upload.`,
    };
  }
  if (error.statusCode === 415) {
    const sent = request.headers['content-type'] ?? 'missing';
    return { code: 'invalid', message: `The body must be application/json, but its Content-Type is ${sent}.` };
  }
  if (error.statusCode && error.statusCode < 500) return { code: 'invalid', message: error.message };
  if (isOutage(error)) {
    return {
      code: 'unavailable',
      message: 'The database, the object store or Temporal is not answering. Try again shortly.',
    };
  }
  return { code: 'internal', message: `Perdure met an unexpected fault. The API's log has it under ${request.id}.` };
}
