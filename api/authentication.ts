import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { Refusal } from '../core/platform/errors.ts';
import type { Services } from '../core/platform/services.ts';
import { shareRead } from '../core/platform/shared-reads.ts';
import { findActorOfUser, type Actor } from '../core/tenancy/actor.ts';
import { findActorByKey } from '../core/tenancy/api-keys.ts';
import { openSessions, type Sessions } from './sign-in/sessions.ts';

declare module 'fastify' {
  interface FastifyRequest {
    actor: Actor;
  }
  interface FastifyInstance {
    sessions: Sessions;
  }
}

const WORKSPACE_HEADER = 'perdure-workspace';
const FRESH_MS = 100;

/** A route is public only by saying `security: []`, the same words that its description shows. */
export function isPublic(request: FastifyRequest): boolean {
  return request.routeOptions.schema?.security?.length === 0;
}

export function requireMember(api: FastifyInstance, services: Services): void {
  api.decorate('sessions', openSessions(services));
  api.decorateRequest('actor');
  const identifiedAt = new WeakMap<FastifyRequest, number>();
  api.addHook('onRequest', async (request, reply) => {
    // Answers are private, and a proxy cannot tell that from a cookie.
    void reply.headers({ 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' });
    if (isPublic(request)) return;
    request.actor = await identify(services, request, reply);
    identifiedAt.set(request, performance.now());
  });
  // A sender decides when its body ends, and could keep a request open until after their rights are gone.
  api.addHook('preValidation', async (request) => {
    const waited = performance.now() - (identifiedAt.get(request) ?? Infinity);
    if (waited > FRESH_MS) request.actor = await identify(services, request);
  });
}

/** Who is asking, by their key or else their session. Asked again for as long as a stream is open. */
export async function identify(
  { db }: Pick<Services, 'db'>,
  request: FastifyRequest,
  reply?: FastifyReply,
): Promise<Actor> {
  const workspaceId = chosenWorkspace(request);
  // Other schemes belong to a proxy in front, such as its Basic authentication.
  const key =
    /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? request.headers['x-api-key']?.toString();
  if (key) {
    const actor = await shareRead(db, ['key', key], () => findActorByKey(db, key));
    if (!actor) throw unauthenticated('The API key is not one that this server knows, or is expired or revoked.');
    if (workspaceId && workspaceId !== actor.workspaceId) {
      throw new Refusal('forbidden', `This API key belongs to another workspace than ${workspaceId}.`);
    }
    return actor;
  }

  const session = await request.server.sessions.find(request, reply);
  if (!session) throw unauthenticated('The request has no API key, and nobody is signed in.');
  const { userId } = session;
  const actor = await shareRead(db, ['user', userId, workspaceId], () => findActorOfUser(db, userId, workspaceId));
  if (actor) return actor;
  const place = workspaceId ? 'that workspace' : 'any workspace';
  throw new Refusal('forbidden', `${session.email} is not a member of ${place}. Ask an admin for an invitation.`);
}

/** A link or an image cannot carry a header, so the query serves too. */
function chosenWorkspace({ headers, query }: FastifyRequest): string | undefined {
  const chosen = headers[WORKSPACE_HEADER] ?? (query as Record<string, unknown>).workspace;
  return typeof chosen === 'string' && chosen ? chosen : undefined;
}

function unauthenticated(problem: string): Refusal {
  return new Refusal('unauthenticated', `${problem} Send \`Authorization: Bearer KEY\`; \`perdure token\` prints one.`);
}
