import type { FastifySchema } from 'fastify';

/** A route's options. The prefix keeps its id apart from that of Perdure's own route of the same name. */
export function operation<Schemas extends FastifySchema>(
  name: string,
  summary: string,
  schemas: Schemas,
): { schema: Schemas } {
  return { schema: { operationId: `langGraph${name}`, summary, ...schemas } };
}
