import type { z } from 'zod';
import { AutomationParams, Firing, NoticeCount, Resume, type AutomationKind } from '../../contracts/automations.ts';
import { pageOf, PageQuery } from '../../contracts/common.ts';
import { listFirings } from '../../core/automations/firings.ts';
import { pauseAutomation, resumeAutomation, takeOver } from '../../core/automations/pausing.ts';
import { deleteAutomation } from '../../core/automations/store.ts';
import { countNotices } from '../../core/automations/views.ts';
import type { Database, Transaction } from '../../core/platform/database.ts';
import type { Actor } from '../../core/tenancy/actor.ts';
import { NO_CONTENT, type Api, type Routes } from '../routes.ts';

export const automationRoutes: Routes = (api, { db }) => {
  const schema = {
    operationId: 'countAutomationNotices',
    summary: 'Count the schedules and triggers that paused themselves, and wait for you',
    response: { 200: NoticeCount },
  };
  api.get('/automations/notices/count', { schema }, ({ actor }) => countNotices(db, actor));
};

interface Resource {
  kind: AutomationKind;
  view: z.ZodType;
  get: (db: Database, actor: Actor, idOrName: string) => Promise<unknown>;
}

/** The routes that schedules and triggers have alike. */
export function addAutomationRoutes(api: Api, db: Database, { kind, view, get }: Resource): void {
  const path = `/${kind}s/:id`;
  const noun = kind === 'schedule' ? 'Schedule' : 'Trigger';
  const one = { params: AutomationParams, response: { 200: view } };
  const change = (actor: Actor, id: string, how: (tx: Transaction) => Promise<void>): Promise<unknown> =>
    db.transaction().execute(async (tx) => {
      await how(tx);
      return get(tx, actor, id);
    });

  api.get(path, { schema: { operationId: `get${noun}`, summary: `Get a ${kind}`, ...one } }, ({ actor, params }) =>
    get(db, actor, params.id),
  );

  api.delete(
    path,
    {
      schema: {
        operationId: `delete${noun}`,
        summary: 'Delete it with its history. Its conversations stay',
        params: AutomationParams,
        response: NO_CONTENT,
      },
    },
    async ({ actor, params: { id } }, reply) => {
      await db.transaction().execute((tx) => deleteAutomation(tx, actor, { kind, id }));
      return reply.status(204).send();
    },
  );

  api.post(
    `${path}/pause`,
    { schema: { operationId: `pause${noun}`, summary: 'Pause it', ...one } },
    ({ actor, params: { id } }) => change(actor, id, (tx) => pauseAutomation(tx, actor, { kind, id })),
  );

  api.post(
    `${path}/resume`,
    { schema: { operationId: `resume${noun}`, summary: 'Resume it', body: Resume.nullish(), ...one } },
    ({ actor, params: { id }, body }) =>
      change(actor, id, (tx) => resumeAutomation(tx, actor, { kind, id }, body ?? Resume.parse({}))),
  );

  api.post(
    `${path}/take-over`,
    { schema: { operationId: `takeOver${noun}`, summary: 'Become its owner', ...one } },
    ({ actor, params: { id } }) => change(actor, id, (tx) => takeOver(tx, actor, { kind, id })),
  );

  api.get(
    `${path}/history`,
    {
      schema: {
        operationId: `list${noun}History`,
        summary: kind === 'schedule' ? 'List the times that it was due' : 'List the events that it received',
        params: AutomationParams,
        querystring: PageQuery,
        response: { 200: pageOf(Firing) },
      },
    },
    ({ actor, params: { id }, query }) => listFirings(db, actor, { kind, id }, query),
  );
}
