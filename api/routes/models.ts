import { z } from 'zod';
import { IdParams } from '../../contracts/common.ts';
import { ModelChoice, ModelOutage, ModelRouting, OfferedModel, ResumedRuns } from '../../contracts/models.ts';
import { chooseModel, getModelChoice } from '../../core/actions/choose-model.ts';
import { listOutages, resumeAfterOutage } from '../../core/actions/model-outages.ts';
import { getRouting, listModels, setRouting } from '../../core/models/routing.ts';
import type { Routes } from '../routes.ts';

export const modelRoutes: Routes = (api, services) => {
  const { db } = services;

  api.get(
    '/models',
    {
      schema: {
        operationId: 'listModels',
        summary: "List the organization's models, and whether this workspace may use each",
        response: { 200: z.array(OfferedModel) },
      },
    },
    ({ actor }) => listModels(db, actor),
  );

  api.get(
    '/model-routing',
    {
      schema: {
        operationId: 'getModelRouting',
        summary: 'Get which model this workspace uses for what',
        response: { 200: ModelRouting },
      },
    },
    ({ actor }) => getRouting(db, actor),
  );

  api.put(
    '/model-routing',
    {
      schema: {
        operationId: 'setModelRouting',
        summary: 'Set which model this workspace uses for what',
        body: ModelRouting,
        response: { 200: ModelRouting },
      },
    },
    ({ actor, body }) => db.transaction().execute((tx) => setRouting(tx, actor, body)),
  );

  api.get(
    '/conversations/:id/model',
    {
      schema: {
        operationId: 'getConversationModel',
        summary: "Get a conversation's own choice of model",
        params: IdParams,
        response: { 200: ModelChoice },
      },
    },
    ({ actor, params }) => getModelChoice(db, actor, params.id),
  );

  api.put(
    '/conversations/:id/model',
    {
      schema: {
        operationId: 'setConversationModel',
        summary: "Choose a conversation's model, from its next call on",
        params: IdParams,
        body: ModelChoice,
        response: { 200: ModelChoice },
      },
    },
    ({ actor, params, body }) => chooseModel(db, actor, params.id, body),
  );

  api.get(
    '/model-outages',
    {
      schema: {
        operationId: 'listModelOutages',
        summary: 'Count the runs that failing providers ended, by cause',
        response: { 200: z.array(ModelOutage) },
      },
    },
    ({ actor }) => listOutages(db, actor),
  );

  api.post(
    '/model-outages/resume',
    {
      schema: {
        operationId: 'resumeAfterModelOutage',
        summary: 'Resume every run that a failing provider ended',
        response: { 200: ResumedRuns },
      },
    },
    ({ actor }) => resumeAfterOutage(services, actor),
  );
};
