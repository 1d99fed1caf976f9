import { listChannels, removeChannel, setChannel, viewChannel } from '../../core/channels/channels.ts';
import { changeLink, createLinkCode, unlinkAccount } from '../../core/channels/links.ts';
import type { Handlers } from '../routes.ts';

export const channels: Handlers<'channels'> = ({ db, config }) => ({
  list: ({ actor }) => listChannels(db, actor),
  set: async ({ actor, params: { name }, body }) => {
    await db.transaction().execute((tx) => setChannel(tx, config, actor, { ...body, name }));
    return viewChannel(db, actor, name);
  },
  remove: ({ actor, params }) => db.transaction().execute((tx) => removeChannel(tx, actor, params.name)),
  createLinkCode: ({ actor, params }) => createLinkCode(db, actor, params.name),
  changeLink: async ({ actor, params, body }) => {
    await changeLink(db, actor, params.name, body);
    return viewChannel(db, actor, params.name);
  },
  unlink: ({ actor, params }) => unlinkAccount(db, actor, params.name, params.memberId),
});
