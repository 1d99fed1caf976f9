import { Readable } from 'node:stream';
import { IdParams } from '../../contracts/common.ts';
import { Forked } from '../../contracts/conversations.ts';
import { RetryMessage, StartedRun } from '../../contracts/runs.ts';
import { UndoPlan } from '../../contracts/sandboxes.ts';
import { forkConversation } from '../../core/actions/fork.ts';
import { previewUndo, retryMessage } from '../../core/actions/retry-message.ts';
import { getScreenshot } from '../../core/conversations/messages.ts';
import { DOWNLOAD_RESPONSE, sendDownload } from '../download.ts';
import type { Routes } from '../routes.ts';

export const messageRoutes: Routes = (api, services) => {
  api.get(
    '/messages/:id/screenshot',
    {
      schema: {
        operationId: 'downloadScreenshot',
        summary: "Get the screenshot in a browser tool's result",
        params: IdParams,
        response: DOWNLOAD_RESPONSE,
      },
    },
    async ({ actor, params }, reply) => {
      const image = await getScreenshot(services.db, actor, params.id);
      return sendDownload(reply, 'screenshot.jpg', { body: Readable.from([image]), size: image.length });
    },
  );

  api.post(
    '/messages/:id/fork',
    {
      schema: {
        operationId: 'forkMessage',
        summary: 'Start a conversation from this message, with the files as they were',
        params: IdParams,
        response: { 201: Forked },
      },
    },
    async ({ actor, params }, reply) => reply.status(201).send(await forkConversation(services.db, actor, params.id)),
  );

  api.post(
    '/messages/:id/retry',
    {
      schema: {
        operationId: 'retryMessage',
        summary: 'Send your message again, perhaps edited, in its place',
        params: IdParams,
        body: RetryMessage,
        response: { 201: StartedRun },
      },
    },
    async ({ actor, params, body }, reply) =>
      reply.status(201).send(await retryMessage(services, actor, { ...body, messageId: params.id })),
  );

  api.get(
    '/messages/:id/undo',
    {
      schema: {
        operationId: 'previewUndo',
        summary: 'List the files that a retry of your message would undo, and those that it would keep',
        params: IdParams,
        response: { 200: UndoPlan },
      },
    },
    ({ actor, params }) => previewUndo(services, actor, params.id),
  );
};
