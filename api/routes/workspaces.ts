import { z } from 'zod';
import { DeleteWorkspace, Named, Retention, Workspace } from '../../contracts/tenancy.ts';
import { deleteWorkspace } from '../../core/actions/delete-workspace.ts';
import { getRetention, setRetention } from '../../core/actions/retention.ts';
import { deleteAutomationsOf } from '../../core/automations/workspace-states.ts';
import {
  createOrganization,
  createWorkspace,
  listWorkspaces,
  renameOrganization,
  renameWorkspace,
} from '../../core/team/workspaces.ts';
import { NO_CONTENT, type Routes } from '../routes.ts';

export const workspaceRoutes: Routes = (api, { db, outbox }) => {
  api.get(
    '/workspaces',
    {
      schema: { operationId: 'listWorkspaces', summary: 'List your workspaces', response: { 200: z.array(Workspace) } },
    },
    ({ actor }) => listWorkspaces(db, actor),
  );

  api.post(
    '/workspaces',
    {
      schema: {
        operationId: 'createWorkspace',
        summary: 'Add a workspace to the organization',
        body: Named,
        response: { 201: Workspace },
      },
    },
    async ({ actor, body }, reply) => reply.status(201).send(await createWorkspace(db, actor, body.name)),
  );

  api.patch(
    '/workspace',
    {
      schema: {
        operationId: 'renameWorkspace',
        summary: 'Rename the workspace',
        body: Named,
        response: { 200: Workspace },
      },
    },
    ({ actor, body }) => renameWorkspace(db, actor, body.name),
  );

  api.delete(
    '/workspace',
    {
      schema: {
        operationId: 'deleteWorkspace',
        summary: 'Delete the workspace with all its data',
        querystring: DeleteWorkspace,
        response: NO_CONTENT,
      },
    },
    async ({ actor, query }, reply) => {
      await deleteWorkspace({ db, outbox }, actor, query.name, deleteAutomationsOf);
      return reply.status(204).send();
    },
  );

  api.get(
    '/retention',
    {
      schema: { operationId: 'getRetention', summary: 'How long conversations are kept', response: { 200: Retention } },
    },
    ({ actor }) => getRetention(db, actor),
  );

  api.put(
    '/retention',
    {
      schema: {
        operationId: 'setRetention',
        summary: 'Set how long conversations are kept',
        body: Retention,
        response: { 200: Retention },
      },
    },
    ({ actor, body }) => db.transaction().execute((tx) => setRetention(tx, actor, body)),
  );

  api.post(
    '/organizations',
    {
      schema: {
        operationId: 'createOrganization',
        summary: 'For operators: add an organization, with its first workspace',
        body: Named,
        response: { 201: Workspace },
      },
    },
    async ({ actor, body }, reply) => reply.status(201).send(await createOrganization(db, actor, body.name)),
  );

  api.patch(
    '/organization',
    {
      schema: {
        operationId: 'renameOrganization',
        summary: 'Rename the organization',
        body: Named,
        response: { 200: Workspace },
      },
    },
    ({ actor, body }) => renameOrganization(db, actor, body.name),
  );
};
