import { IdParams } from '../../contracts/common.ts';
import { Conversation, HandOver, ParticipantParams } from '../../contracts/conversations.ts';
import { handOver } from '../../core/actions/hand-over.ts';
import { addParticipant, removeParticipant } from '../../core/actions/participation.ts';
import { NO_CONTENT, type Routes } from '../routes.ts';

export const groupRoutes: Routes = (api, services) => {
  const { db } = services;

  api.put(
    '/conversations/:id/participants/:memberId',
    {
      schema: {
        operationId: 'addParticipant',
        summary: 'Add a member to a group',
        params: ParticipantParams,
        response: NO_CONTENT,
      },
    },
    async ({ actor, params }, reply) => {
      await addParticipant(db, actor, params.id, params.memberId);
      return reply.status(204).send();
    },
  );

  api.delete(
    '/conversations/:id/participants/:memberId',
    {
      schema: {
        operationId: 'removeParticipant',
        summary: 'Remove a member from a group, or leave it',
        params: ParticipantParams,
        response: NO_CONTENT,
      },
    },
    async ({ actor, params }, reply) => {
      await removeParticipant(services, actor, params.id, params.memberId);
      return reply.status(204).send();
    },
  );

  api.post(
    '/conversations/:id/hand-over',
    {
      schema: {
        operationId: 'handOver',
        summary: 'Turn a direct conversation into a group, with chosen files',
        params: IdParams,
        body: HandOver,
        response: { 200: Conversation },
      },
    },
    ({ actor, params, body }) => handOver(services, actor, params.id, body),
  );
};
