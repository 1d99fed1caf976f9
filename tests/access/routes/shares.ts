import { ANYONE, except, participants } from '../callers.ts';
import { byId, type Expectations, type World } from '../world.ts';

const share = ({ author, group }: World) => author.client.shares.create(group.id);
const withToken = async (world: World) => ({
  params: { token: (await share(world)).url.split('/').at(-1)!, id: world.artifact.id },
});

export default {
  listShares: { allows: participants('viewer'), request: ({ group }) => byId(group) },
  createShare: { allows: participants('member'), request: ({ group }) => byId(group) },
  revokeShare: {
    allows: except(participants('viewer'), 'read key'),
    request: async (world) => byId(await share(world)),
  },
  readShared: { allows: ANYONE, request: withToken },
  downloadSharedArtifact: { allows: ANYONE, request: withToken },
  downloadSharedArtifactPages: { allows: ANYONE, request: withToken, status: 400 },
} satisfies Expectations;
