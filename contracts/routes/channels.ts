import { z } from 'zod';
import { ChangeChannelLink, Channel, ChannelLinkParams, ChannelParams, LinkCode, SetChannel } from '../channels.ts';
import { route } from '../route.ts';

export const channels = {
  list: route('GET /channels', {
    id: 'listChannels',
    summary: 'List the chat channels',
    returns: z.array(Channel),
  }),
  /** Returns before it is connected: watch its `status`. */
  set: route('PUT /channels/:name', {
    id: 'setChannel',
    summary: 'Add or change a channel. A worker connects it within seconds',
    params: ChannelParams,
    body: SetChannel,
    returns: Channel,
  }),
  remove: route('DELETE /channels/:name', {
    id: 'removeChannel',
    summary: 'Delete a channel, with its credentials and links',
    params: ChannelParams,
  }),
  /** Takes the place of your earlier code. */
  createLinkCode: route('POST /channels/:name/link-code', {
    id: 'createChannelLinkCode',
    summary: 'Get the message that links your chat account',
    params: ChannelParams,
    status: 201,
    returns: LinkCode,
    repeatable: true,
  }),
  changeLink: route('PATCH /channels/:name/link', {
    id: 'changeChannelLink',
    summary: 'Choose whether you are told of approvals there',
    params: ChannelParams,
    body: ChangeChannelLink,
    returns: Channel,
  }),
  unlink: route('DELETE /channels/:name/links/:memberId', {
    id: 'unlinkChannelAccount',
    summary: "Unlink a member's chat account",
    params: ChannelLinkParams,
  }),
};
