import { z } from 'zod';
import { AutomationParams, Firing } from '../../contracts/automations.ts';
import { PreviewTiming, Schedule, ScheduleDefinition, TimingPreview } from '../../contracts/schedules.ts';
import {
  changeSchedule,
  getSchedule,
  listSchedules,
  previewTimes,
  storeSchedule,
} from '../../core/automations/schedules.ts';
import { fireByHand } from '../../core/automations/start-firings.ts';
import type { Routes } from '../routes.ts';
import { addAutomationRoutes } from './automations.ts';

export const scheduleRoutes: Routes = (api, services) => {
  const { db, config } = services;

  api.get(
    '/schedules',
    {
      schema: {
        operationId: 'listSchedules',
        summary: 'List your schedules or, for an admin, all',
        response: { 200: z.array(Schedule) },
      },
    },
    ({ actor }) => listSchedules(db, config, actor),
  );

  api.post(
    '/schedules',
    {
      schema: {
        operationId: 'createSchedule',
        summary: 'Make a schedule, which acts as you',
        body: ScheduleDefinition,
        response: { 201: Schedule },
      },
    },
    async ({ actor, body }, reply) => {
      const id = await db.transaction().execute((tx) => storeSchedule(tx, actor, body));
      return reply.status(201).send(await getSchedule(db, config, actor, id));
    },
  );

  api.post(
    '/schedules/preview',
    {
      schema: {
        operationId: 'previewSchedule',
        summary: 'List the first times of a schedule that would begin now',
        body: PreviewTiming,
        response: { 200: TimingPreview },
      },
    },
    ({ body }) => previewTimes(db, body),
  );

  api.put(
    '/schedules/:id',
    {
      schema: {
        operationId: 'changeSchedule',
        summary: 'Replace its definition',
        params: AutomationParams,
        body: ScheduleDefinition,
        response: { 200: Schedule },
      },
    },
    async ({ actor, params, body }) => {
      const id = await db.transaction().execute((tx) => changeSchedule(tx, actor, params.id, body));
      return getSchedule(db, config, actor, id);
    },
  );

  api.post(
    '/schedules/:id/run',
    {
      schema: {
        operationId: 'runSchedule',
        summary: 'Run it now, also while it is paused',
        params: AutomationParams,
        response: { 202: Firing },
      },
    },
    async ({ actor, params: { id } }, reply) =>
      reply.status(202).send(await fireByHand(services, actor, { kind: 'schedule', id })),
  );

  addAutomationRoutes(api, db, {
    kind: 'schedule',
    view: Schedule,
    get: (tx, ...which) => getSchedule(tx, config, ...which),
  });
};
