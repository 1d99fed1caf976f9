import { z } from 'zod';
import { AutomationParams, Firing, ReplaceSecret, RevealedSecret } from '../../contracts/automations.ts';
import { CreatedTrigger, EventParams, SetTrigger, Trigger, TriggerEvent } from '../../contracts/triggers.ts';
import { getFiring } from '../../core/automations/firings.ts';
import { fireByHand } from '../../core/automations/start-firings.ts';
import {
  changeTrigger,
  createTrigger,
  getTrigger,
  listTriggers,
  replaceTriggerSecret,
} from '../../core/automations/triggers.ts';
import type { Routes } from '../routes.ts';
import { addAutomationRoutes } from './automations.ts';

export const triggerRoutes: Routes = (api, services) => {
  const { db, config } = services;

  api.get(
    '/triggers',
    {
      schema: {
        operationId: 'listTriggers',
        summary: 'List your triggers or, for an admin, all',
        response: { 200: z.array(Trigger) },
      },
    },
    ({ actor }) => listTriggers(db, config, actor),
  );

  api.post(
    '/triggers',
    {
      schema: {
        operationId: 'createTrigger',
        summary: 'Make a trigger, which acts as you',
        body: SetTrigger,
        response: { 201: CreatedTrigger },
      },
    },
    async ({ actor, body }, reply) =>
      reply.status(201).send(await db.transaction().execute((tx) => createTrigger(tx, config, actor, body))),
  );

  api.put(
    '/triggers/:id',
    {
      schema: {
        operationId: 'changeTrigger',
        summary: 'Replace its definition',
        params: AutomationParams,
        body: SetTrigger,
        response: { 200: Trigger },
      },
    },
    ({ actor, params, body }) => db.transaction().execute((tx) => changeTrigger(tx, config, actor, params.id, body)),
  );

  api.post(
    '/triggers/:id/secret',
    {
      schema: {
        operationId: 'replaceTriggerSecret',
        summary: 'Replace its secret. The old one stops working',
        params: AutomationParams,
        body: ReplaceSecret.nullish(),
        response: { 200: RevealedSecret },
      },
    },
    ({ actor, params, body }) =>
      db.transaction().execute((tx) => replaceTriggerSecret(tx, config, actor, params.id, body ?? {})),
  );

  api.get(
    '/triggers/:id/history/:firingId',
    {
      schema: {
        operationId: 'getTriggerEvent',
        summary: 'Get an event that came for you, with its body',
        params: EventParams,
        response: { 200: TriggerEvent },
      },
    },
    ({ actor, params: { id, firingId } }) => getFiring(db, actor, { kind: 'trigger', id }, firingId),
  );

  api.post(
    '/triggers/:id/history/:firingId/replay',
    {
      schema: {
        operationId: 'replayTriggerEvent',
        summary: 'Start a new run from an event, whatever the filters say',
        params: EventParams,
        response: { 202: Firing },
      },
    },
    async ({ actor, params: { id, firingId } }, reply) =>
      reply.status(202).send(await fireByHand(services, actor, { kind: 'trigger', id }, firingId)),
  );

  addAutomationRoutes(api, db, {
    kind: 'trigger',
    view: Trigger,
    get: (tx, ...which) => getTrigger(tx, config, ...which),
  });
};
