import { z } from 'zod';
import { IdParams } from '../../contracts/common.ts';
import { ChangeTopic, CreateTopic, ParticipantParams, Topic } from '../../contracts/conversations.ts';
import { removeTopicParticipant } from '../../core/actions/participation.ts';
import {
  addTopicParticipant,
  changeTopic,
  createTopic,
  deleteTopic,
  getTopic,
  listTopics,
} from '../../core/conversations/topics.ts';
import { NO_CONTENT, type Routes } from '../routes.ts';

export const topicRoutes: Routes = (api, services) => {
  const { db } = services;

  api.get(
    '/topics',
    {
      schema: {
        operationId: 'listTopics',
        summary: 'List the topics that you take part in',
        response: { 200: z.array(Topic) },
      },
    },
    ({ actor }) => listTopics(db, actor),
  );

  api.post(
    '/topics',
    { schema: { operationId: 'createTopic', summary: 'Make a topic', body: CreateTopic, response: { 201: Topic } } },
    async ({ actor, body }, reply) => reply.status(201).send(await createTopic(db, actor, body)),
  );

  api.get(
    '/topics/:id',
    { schema: { operationId: 'getTopic', summary: 'Get a topic', params: IdParams, response: { 200: Topic } } },
    ({ actor, params }) => getTopic(db, actor, params.id),
  );

  api.patch(
    '/topics/:id',
    {
      schema: {
        operationId: 'changeTopic',
        summary: 'Change its name or instructions',
        params: IdParams,
        body: ChangeTopic,
        response: { 200: Topic },
      },
    },
    ({ actor, params, body }) => changeTopic(db, actor, params.id, body),
  );

  api.delete(
    '/topics/:id',
    {
      schema: {
        operationId: 'deleteTopic',
        summary: 'Delete a topic that has no conversations, with its sandbox',
        params: IdParams,
        response: NO_CONTENT,
      },
    },
    async ({ actor, params }, reply) => {
      await deleteTopic(db, actor, params.id);
      return reply.status(204).send();
    },
  );

  api.put(
    '/topics/:id/participants/:memberId',
    {
      schema: {
        operationId: 'addTopicParticipant',
        summary: 'Add a member to a topic',
        params: ParticipantParams,
        response: NO_CONTENT,
      },
    },
    async ({ actor, params }, reply) => {
      await addTopicParticipant(db, actor, params.id, params.memberId);
      return reply.status(204).send();
    },
  );

  api.delete(
    '/topics/:id/participants/:memberId',
    {
      schema: {
        operationId: 'removeTopicParticipant',
        summary: 'Remove a member from a topic, or leave it',
        params: ParticipantParams,
        response: NO_CONTENT,
      },
    },
    async ({ actor, params }, reply) => {
      await removeTopicParticipant(services, actor, params.id, params.memberId);
      return reply.status(204).send();
    },
  );
};
