import { z } from 'zod';
import { IdParams } from '../../contracts/common.ts';
import { Share, SharedArtifactParams, SharedConversation, ShareParams } from '../../contracts/conversations.ts';
import { createShare, getSharedArtifact, listShares, readShared, revokeShare } from '../../core/actions/shares.ts';
import { getSnapshot, openFile } from '../../core/snapshots/index.ts';
import { DOWNLOAD_RESPONSE, sendDownload } from '../download.ts';
import { NO_CONTENT, type Routes } from '../routes.ts';

export const shareRoutes: Routes = (api, services) => {
  const { db } = services;

  api.get(
    '/conversations/:id/shares',
    {
      schema: {
        operationId: 'listShares',
        summary: "List a conversation's share links",
        params: IdParams,
        response: { 200: z.array(Share) },
      },
    },
    ({ actor, params }) => listShares(services, actor, params.id),
  );

  api.post(
    '/conversations/:id/shares',
    {
      schema: {
        operationId: 'createShare',
        summary: 'Make a link that shows anyone the conversation as it is now',
        params: IdParams,
        response: { 201: Share },
      },
    },
    async ({ actor, params }, reply) => reply.status(201).send(await createShare(services, actor, params.id)),
  );

  api.delete(
    '/shares/:id',
    { schema: { operationId: 'revokeShare', summary: 'Revoke a share link', params: IdParams, response: NO_CONTENT } },
    async ({ actor, params }, reply) => {
      await revokeShare(db, actor, params.id);
      return reply.status(204).send();
    },
  );

  api.get(
    '/shared/:token',
    {
      schema: {
        operationId: 'readShared',
        summary: 'Read a shared conversation',
        security: [],
        params: ShareParams,
        response: { 200: SharedConversation },
      },
    },
    ({ params }) => readShared(db, params.token),
  );

  api.get(
    '/shared/:token/artifacts/:id',
    {
      schema: {
        operationId: 'downloadSharedArtifact',
        summary: 'Download one of its artifacts',
        security: [],
        params: SharedArtifactParams,
        response: DOWNLOAD_RESPONSE,
      },
    },
    async ({ params }, reply) => {
      const { snapshotId, path } = await getSharedArtifact(db, params.token, params.id);
      return sendDownload(reply, path, await openFile(services, await getSnapshot(db, snapshotId), path));
    },
  );
};
