import { except, inOwnWorkspace, participants } from '../callers.ts';
import { byId, type Expectations, type World } from '../world.ts';

const reading = { allows: participants('viewer'), request: ({ group }: World) => byId(group) };

export default {
  listConversations: { allows: inOwnWorkspace('viewer') },
  createConversation: { allows: inOwnWorkspace('member'), request: () => ({ body: {} }) },
  getConversation: reading,
  readHistory: reading,
  followConversation: reading,
  exportConversation: reading,
  listArtifacts: reading,
  downloadArtifact: { allows: participants('viewer'), request: ({ artifact }) => byId(artifact) },
  downloadArtifactPages: { allows: participants('viewer'), request: ({ artifact }) => byId(artifact), status: 400 },
  changeConversation: {
    allows: except(participants('viewer'), 'read key'),
    request: ({ group }) => byId(group, { pinned: true }),
  },
  deleteConversation: { allows: participants('admin'), request: async ({ newGroup }) => byId(await newGroup()) },
} satisfies Expectations;
