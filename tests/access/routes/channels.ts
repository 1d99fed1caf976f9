import { newId } from '../../../core/platform/ids.ts';
import { except, inOwnWorkspace, members } from '../callers.ts';
import { WORKSPACE_SECRET, type Expectations, type World } from '../world.ts';

// Disabled, so nothing connects. Its address is one of the test's own servers all the same.
const settings = ({ model }: World) =>
  ({ platform: 'slack', botToken: 'xoxb-1', appToken: 'xapp-1', url: model.url, enabled: false }) as const;

async function named(world: World) {
  const { id } = await world.stack.client.channels.set('team', settings(world));
  return { id, params: { name: 'team' } };
}

const PEOPLE = except(members('viewer'), 'read key', 'run key');

export default {
  listChannels: {
    allows: inOwnWorkspace('viewer'),
    async request(world) {
      await world.stack.client.channels.set(WORKSPACE_SECRET, settings(world));
      return {};
    },
  },
  setChannel: {
    allows: inOwnWorkspace('admin'),
    request: (world) => ({ params: { name: 'own' }, body: settings(world) }),
  },
  removeChannel: { allows: members('admin'), request: named },
  createChannelLinkCode: { allows: PEOPLE, request: named },
  changeChannelLink: {
    allows: PEOPLE,
    async request(world, { memberId }) {
      const { id: channelId, params } = await named(world);
      const link = { id: newId('lnk'), channelId, memberId, account: memberId, chat: memberId };
      await world.stack.db
        .insertInto('channelLinks')
        .values(link)
        .onConflict((same) => same.doNothing())
        .execute();
      return { params, body: { approvals: false } };
    },
  },
  unlinkChannelAccount: {
    allows: members('admin'),
    request: async (world) => ({ params: { ...(await named(world)).params, memberId: world.author.memberId } }),
  },
} satisfies Expectations;
