import { z } from 'zod';
import { IdParams, pageOf, PageQuery } from '../../contracts/common.ts';
import { Sandbox, SandboxAction, SandboxOperation, SandboxSettings, Snapshot } from '../../contracts/sandboxes.ts';
import { listSnapshots } from '../../core/sandboxes/history.ts';
import { getJob, requestJob } from '../../core/sandboxes/jobs.ts';
import { listSandboxes } from '../../core/sandboxes/sandboxes.ts';
import { changeSandboxSettings, getSandboxSettings } from '../../core/sandboxes/settings.ts';
import type { Routes } from '../routes.ts';

export const sandboxRoutes: Routes = (api, services) => {
  const { db } = services;

  api.get(
    '/sandboxes',
    {
      schema: {
        operationId: 'listSandboxes',
        summary: 'List the sandboxes that you can reach, your own first',
        response: { 200: z.array(Sandbox) },
      },
    },
    ({ actor }) => listSandboxes(db, actor),
  );

  api.get(
    '/sandboxes/:id/snapshots',
    {
      schema: {
        operationId: 'listSnapshots',
        summary: "List a sandbox's snapshots",
        params: IdParams,
        querystring: PageQuery,
        response: { 200: pageOf(Snapshot) },
      },
    },
    ({ actor, params, query }) => listSnapshots(db, actor, params.id, query),
  );

  api.post(
    '/sandboxes/:id/operations',
    {
      schema: {
        operationId: 'operateSandbox',
        summary: 'Recycle or reset a sandbox, restore files, or add an upload',
        params: IdParams,
        body: SandboxAction,
        response: { 202: SandboxOperation },
      },
    },
    async ({ actor, params, body }, reply) =>
      reply.status(202).send(await requestJob(services, actor, params.id, body)),
  );

  api.get(
    '/sandbox-operations/:id',
    {
      schema: {
        operationId: 'getSandboxOperation',
        summary: 'See whether an operation of yours is done',
        params: IdParams,
        response: { 200: SandboxOperation },
      },
    },
    ({ actor, params }) => getJob(db, actor, params.id),
  );

  api.get(
    '/sandbox-settings',
    {
      schema: {
        operationId: 'getSandboxSettings',
        summary: "Get the workspace's sandbox settings",
        response: { 200: SandboxSettings },
      },
    },
    ({ actor }) => getSandboxSettings(db, actor),
  );

  api.patch(
    '/sandbox-settings',
    {
      schema: {
        operationId: 'changeSandboxSettings',
        summary: 'Change some of them',
        body: SandboxSettings.partial(),
        response: { 200: SandboxSettings },
      },
    },
    ({ actor, body }) => db.transaction().execute((tx) => changeSandboxSettings(tx, actor, body)),
  );
};
