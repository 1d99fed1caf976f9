import { z } from 'zod';
import { IdParams } from '../../contracts/common.ts';
import { AddPreview, OpenPreview, Preview, PreviewLink } from '../../contracts/previews.ts';
import { Refusal } from '../../core/platform/errors.ts';
import { issuePass } from '../../core/previews/passes.ts';
import { addPreview, getPreview, keepPreviewAwake, listPreviews, removePreview } from '../../core/previews/previews.ts';
import { originOf, requirePreviewSite } from '../../core/previews/site.ts';
import { entranceAt } from '../previews/gateway.ts';
import { NO_CONTENT, type Routes } from '../routes.ts';

export const previewRoutes: Routes = (api, { config, db }) => {
  api.get(
    '/sandboxes/:id/previews',
    {
      schema: {
        operationId: 'listPreviews',
        summary: "List a sandbox's previews",
        params: IdParams,
        response: { 200: z.array(Preview) },
      },
    },
    ({ actor, params }) => listPreviews(db, actor, params.id),
  );

  api.post(
    '/sandboxes/:id/previews',
    {
      schema: {
        operationId: 'addPreview',
        summary: 'Make a port of a sandbox a preview',
        params: IdParams,
        body: AddPreview,
        response: { 201: Preview },
      },
    },
    async ({ actor, params, body }, reply) => reply.status(201).send(await addPreview(db, actor, params.id, body)),
  );

  api.get(
    '/previews/:id',
    { schema: { operationId: 'getPreview', summary: 'Get a preview', params: IdParams, response: { 200: Preview } } },
    ({ actor, params }) => getPreview(db, actor, params.id),
  );

  api.post(
    '/previews/:id/links',
    {
      schema: {
        operationId: 'openPreview',
        summary: 'Get a link that lets one browser into a preview',
        params: IdParams,
        body: OpenPreview,
        response: { 201: PreviewLink },
      },
    },
    async (request, reply) => {
      const { actor, params, body, headers } = request;
      const site = requirePreviewSite(config, headers.host);
      const session = actor.keyId ? undefined : await api.sessions.find(request);
      if (!actor.keyId && !session) throw new Refusal('unauthenticated', 'Your session has ended. Sign in again.');
      const { preview, token, expiresAt } = await issuePass(db, actor, params.id, session?.id);
      const url = entranceAt(originOf(site, preview.id), token, body.path ?? preview.path);
      return reply.status(201).send({ url, expiresAt: expiresAt.toISOString() });
    },
  );

  api.post(
    '/previews/:id/keep-awake',
    {
      schema: {
        operationId: 'keepPreviewAwake',
        summary: 'Count an open preview as a use of its sandbox',
        params: IdParams,
        response: { 200: Preview },
      },
    },
    ({ actor, params }) => keepPreviewAwake(db, actor, params.id),
  );

  api.delete(
    '/previews/:id',
    {
      schema: {
        operationId: 'removePreview',
        summary: "Close a preview's port to browsers",
        params: IdParams,
        response: NO_CONTENT,
      },
    },
    async ({ actor, params }, reply) => {
      await removePreview(db, actor, params.id);
      return reply.status(204).send();
    },
  );
};
