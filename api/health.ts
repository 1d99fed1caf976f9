import { sql } from 'kysely';
import { z } from 'zod';
import { listAway } from '../core/monitoring/service-checks.ts';
import { Refusal } from '../core/platform/errors.ts';
import type { PlainRoutes } from './routes.ts';

export const serveHealth: PlainRoutes = (api, services) => {
  const { db } = services;
  const schema = {
    operationId: 'getHealth',
    summary: 'Whether the API can accept work, which needs only the database',
    security: [],
    response: { 200: z.object({ status: z.literal('ok') }) },
  };
  api.get('/healthz', { schema }, async () => {
    await sql`select 1`.execute(db);
    return { status: 'ok' as const };
  });

  const ready = {
    ...schema,
    operationId: 'getReadiness',
    summary: 'Whether the database, Temporal and the object store all answer',
  };
  api.get('/readyz', { schema: ready }, async () => {
    const away = await listAway(services);
    if (away.length > 0) throw new Refusal('unavailable', `Not answering: ${away.join(', ')}.`);
    return { status: 'ok' as const };
  });
};
