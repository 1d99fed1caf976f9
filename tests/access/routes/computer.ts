import { newId } from '../../../core/platform/ids.ts';
import type { Teammate } from '../../support/team.ts';
import { participants } from '../callers.ts';
import { byId, type Expectations, type World } from '../world.ts';

const sandbox = ({ group }: World, body?: unknown) => byId({ id: group.sandboxId }, body);
const preview = ({ stack, group }: World) => stack.client.previews.add(group.sandboxId, { port: 3000 });

/** Those who are refused ask for the operator's. */
async function terminal({ stack, group, author }: World, as: Teammate) {
  const { terminals } = as === author ? stack.client : as.client;
  return byId((await terminals.list(group.sandboxId))[0] ?? (await terminals.open(group.sandboxId)));
}

export default {
  listPreviews: { allows: participants('viewer'), request: (world) => sandbox(world) },
  addPreview: { allows: participants('admin'), request: (world) => sandbox(world, { port: 3000 }) },
  getPreview: { allows: participants('viewer'), request: async (world) => byId(await preview(world)) },
  openPreview: { allows: participants('member'), request: async (world) => byId(await preview(world), {}) },
  keepPreviewAwake: { allows: participants('member'), request: async (world) => byId(await preview(world)) },
  removePreview: { allows: participants('member'), request: async (world) => byId(await preview(world)) },

  listTerminals: { allows: participants('admin'), request: (world) => sandbox(world) },
  openTerminal: { allows: participants('admin'), request: (world) => sandbox(world, {}) },
  getTerminal: { allows: participants('admin'), request: terminal },
  attachTerminal: { allows: participants('admin'), request: terminal, status: 400 },
  closeTerminal: { allows: participants('admin'), request: terminal },

  readTextFile: {
    allows: participants('viewer'),
    request: (world) => ({ ...sandbox(world), query: { path: 'a.txt' } }),
  },
  saveTextFile: {
    allows: participants('member'),
    request: (world) => sandbox(world, { path: newId('file'), text: '', version: null }),
  },
} satisfies Expectations;
