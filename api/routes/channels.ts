import { z } from 'zod';
import {
  ChangeChannelLink,
  Channel,
  ChannelLinkParams,
  ChannelParams,
  LinkCode,
  SetChannel,
} from '../../contracts/channels.ts';
import { listChannels, removeChannel, setChannel, viewChannel } from '../../core/channels/channels.ts';
import { changeLink, createLinkCode, unlinkAccount } from '../../core/channels/links.ts';
import { NO_CONTENT, type Routes } from '../routes.ts';

export const channelRoutes: Routes = (api, { db, config }) => {
  api.get(
    '/channels',
    { schema: { operationId: 'listChannels', summary: 'List the chat channels', response: { 200: z.array(Channel) } } },
    ({ actor }) => listChannels(db, actor),
  );

  api.put(
    '/channels/:name',
    {
      schema: {
        operationId: 'setChannel',
        summary: 'Add or change a channel. A worker connects it within seconds',
        params: ChannelParams,
        body: SetChannel,
        response: { 200: Channel },
      },
    },
    async ({ actor, params: { name }, body }) => {
      await db.transaction().execute((tx) => setChannel(tx, config, actor, { ...body, name }));
      return viewChannel(db, actor, name);
    },
  );

  api.delete(
    '/channels/:name',
    {
      schema: {
        operationId: 'removeChannel',
        summary: 'Delete a channel, with its credentials and links',
        params: ChannelParams,
        response: NO_CONTENT,
      },
    },
    async ({ actor, params }, reply) => {
      await db.transaction().execute((tx) => removeChannel(tx, actor, params.name));
      return reply.status(204).send();
    },
  );

  api.post(
    '/channels/:name/link-code',
    {
      schema: {
        operationId: 'createChannelLinkCode',
        summary: 'Get the message that links your chat account',
        params: ChannelParams,
        response: { 201: LinkCode },
      },
    },
    async ({ actor, params }, reply) => reply.status(201).send(await createLinkCode(db, actor, params.name)),
  );

  api.patch(
    '/channels/:name/link',
    {
      schema: {
        operationId: 'changeChannelLink',
        summary: 'Choose whether you are told of approvals there',
        params: ChannelParams,
        body: ChangeChannelLink,
        response: { 200: Channel },
      },
    },
    async ({ actor, params, body }) => {
      await changeLink(db, actor, params.name, body);
      return viewChannel(db, actor, params.name);
    },
  );

  api.delete(
    '/channels/:name/links/:memberId',
    {
      schema: {
        operationId: 'unlinkChannelAccount',
        summary: "Unlink a member's chat account",
        params: ChannelLinkParams,
        response: NO_CONTENT,
      },
    },
    async ({ actor, params }, reply) => {
      await unlinkAccount(db, actor, params.name, params.memberId);
      return reply.status(204).send();
    },
  );
};
