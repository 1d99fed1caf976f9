import { addMemory } from '../../../core/memory/memories.ts';
import { newId } from '../../../core/platform/ids.ts';
import type { Actor } from '../../../core/tenancy/actor.ts';
import { inOwnWorkspace, members, participants } from '../callers.ts';
import { byId, CONVERSATION_SECRET, WORKSPACE_SECRET, type Expectations, type World } from '../world.ts';

const newMemory = ({ author }: World) =>
  author.client.memory.add({ text: `${WORKSPACE_SECRET} ${newId('fact')}`, scope: 'workspace' });
const newDocument = ({ author }: World) =>
  author.client.knowledge.add({ name: WORKSPACE_SECRET, text: WORKSPACE_SECRET });

async function newImport({ stack }: World, { workspaceId, memberId }: Actor) {
  const file = { id: newId('file'), importId: newId('imp'), workspaceId, memberId, name: WORKSPACE_SECRET };
  await stack.db
    .insertInto('importedFiles')
    .values({ ...file, status: 'taken', detail: 'Taken' })
    .execute();
  return { id: file.importId };
}

function newProposal({ stack, author, group }: World, text: string) {
  const draft = { text: `${text} ${newId('fact')}`, scope: 'workspace', status: 'proposed' } as const;
  return stack.db
    .transaction()
    .execute((tx) => addMemory(tx, author, draft, { source: 'agent', conversationId: group.id }));
}

/** Puts something of each kind where a listing could come across it. */
async function stock(world: World, query: Record<string, string> = {}) {
  await Promise.all([newMemory(world), newDocument(world), newProposal(world, CONVERSATION_SECRET)]);
  await world.author.client.memory.add({ text: CONVERSATION_SECRET });
  return { query };
}

export default {
  search: { allows: inOwnWorkspace('viewer'), request: (world) => stock(world, { query: 'secret', limit: '100' }) },
  listMemories: { allows: inOwnWorkspace('viewer'), request: (world) => stock(world) },
  exportMemories: { allows: inOwnWorkspace('viewer'), request: (world) => stock(world) },
  addMemory: { allows: inOwnWorkspace('member'), request: () => ({ body: { text: 'A fact', scope: 'workspace' } }) },
  importMemories: { allows: inOwnWorkspace('member'), request: () => ({ body: new Blob(['{"text": "A fact"}']) }) },
  getMemory: { allows: members('viewer'), request: async (world) => byId(await newMemory(world)) },
  listMemoryVersions: { allows: members('viewer'), request: async (world) => byId(await newMemory(world)) },
  changeMemory: { allows: members('member'), request: async (world) => byId(await newMemory(world), { text: 'New' }) },
  deleteMemory: { allows: members('member'), request: async (world) => byId(await newMemory(world)) },
  acceptMemory: { allows: participants('member'), request: async (world) => byId(await newProposal(world, 'A fact')) },
  listRecalledMemories: { allows: participants('viewer'), request: ({ run }) => byId({ id: run.messageId }) },
  getMemorySettings: { allows: inOwnWorkspace('viewer') },
  changeMemorySettings: { allows: inOwnWorkspace('admin'), request: () => ({ body: { learn: true } }) },
  listDocuments: { allows: inOwnWorkspace('viewer'), request: (world) => stock(world) },
  addDocument: { allows: inOwnWorkspace('member'), request: () => ({ body: { name: 'a.md', text: 'Text' } }) },
  getDocument: { allows: members('viewer'), request: async (world) => byId(await newDocument(world)) },
  listDocumentVersions: { allows: members('viewer'), request: async (world) => byId(await newDocument(world)) },
  downloadDocument: { allows: members('viewer'), request: async (world) => byId(await newDocument(world)) },
  restoreDocument: {
    allows: members('member'),
    request: async (world) => byId(await newDocument(world), { version: 1 }),
  },
  importFile: {
    allows: inOwnWorkspace('member'),
    request: () => ({ query: { name: 'b.md' }, body: new Blob(['Text']) }),
  },
  listImports: {
    allows: inOwnWorkspace('viewer'),
    request: (world) => newImport(world, world.author).then(() => ({})),
  },
  getImport: { allows: members('viewer'), request: async (world, as) => byId(await newImport(world, as)) },
  listImportedFiles: { allows: members('viewer'), request: async (world, as) => byId(await newImport(world, as)) },
  answerImport: {
    allows: members('member'),
    request: async (world, as) => byId(await newImport(world, as), { answer: 'skip' }),
  },
  deleteImport: { allows: members('member'), request: async (world, as) => byId(await newImport(world, as)) },
  deleteDocument: { allows: members('member'), request: async (world) => byId(await newDocument(world)) },
} satisfies Expectations;
