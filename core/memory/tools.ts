import { z } from 'zod';
import { MAX_MEMORY_LENGTH, MemoryScope } from '../../contracts/memory.ts';
import type { Message } from '../../contracts/messages.ts';
import type { Database } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { isStartedByPerson, type ActiveRun } from '../runs/active-run.ts';
import { defineTool, type Tool, type ToolContext } from '../tools/tool.ts';
import { withoutUntrusted } from '../web/untrusted.ts';
import { readerOfRun, type Reader } from './access.ts';
import { addMemory, changeMemory, forgetMemory, getMemory } from './memories.ts';
import { termsOf } from './search/terms.ts';

/** Of a text's terms, for it to count as the person's own words. */
const QUOTED_SHARE = 0.9;

export const createRemember = ({ db }: Pick<Services, 'db'>): Tool =>
  defineTool({
    name: 'remember',
    description:
      'Keep one lasting fact for later conversations. Scope: personal, or workspace if meant for the team; organization only when asked.',
    input: z.object({
      text: z.string().trim().min(1).max(MAX_MEMORY_LENGTH),
      scope: MemoryScope.optional(),
      replaces: z.string().optional().describe('Id of the memory to update'),
    }),
    effect: 'ordered',
    leadOnly: true,
    writtenBy: 'us',
    title: ({ text }) => `Remember: ${text}`,
    async run({ text: written, scope: wanted, replaces }, context) {
      const { run, redact } = context;
      const reader = await requireReader(db, run);
      const text = redact.text(written);
      const old = replaces ? await getMemory(db, reader, replaces) : undefined;
      if (old?.status === 'forgotten')
        throw new Refusal('invalid', 'Not remembered: that memory was forgotten. Leave out replaces to add a new one.');
      if (old && wanted && wanted !== old.scope) {
        const problem = `Not remembered: an update keeps its scope, here ${old.scope}.`;
        throw new Refusal('invalid', `${problem} Leave out replaces to add a new memory.`);
      }
      const scope = old?.scope ?? wanted ?? (run.kind === 'group' ? 'workspace' : 'personal');
      // The person's words vouch for a text, but not for the choice of a memory to overwrite with it.
      const trusted = await mayChange(db, context, scope, old ? undefined : text);
      const draft = { text, scope, status: trusted ? 'active' : 'proposed', replacesId: old?.id } as const;
      const origin = { source: 'agent', conversationId: run.conversationId } as const;
      // In a group, a person may still add to their own memory: nothing of it is read out.
      const writer = { ...reader, sharedIn: undefined };
      const kept = await db
        .transaction()
        .execute((tx) =>
          old && trusted ? changeMemory(tx, reader, old.id, { text }, origin) : addMemory(tx, writer, draft, origin),
        );
      if (kept.status === 'active') return { text: `Remembered (${kept.scope}, ${kept.id}).` };
      const holder = kept.scope === 'personal' ? 'member' : kept.scope;
      return { text: `Proposed for the ${holder}. It counts once a person accepts it under Memory; tell them so.` };
    },
  });

export const createForget = ({ db }: Pick<Services, 'db'>): Tool =>
  defineTool({
    name: 'forget',
    description: 'Delete a memory by its id.',
    input: z.object({ id: z.string() }),
    effect: 'ordered',
    leadOnly: true,
    writtenBy: 'us',
    title: () => 'Forget a memory',
    async run({ id }, context) {
      const reader = await requireReader(db, context.run);
      const { scope } = await getMemory(db, reader, id);
      if (!(await mayChange(db, context, scope)))
        throw new Refusal('forbidden', 'Not forgotten: from here, only a person can delete that memory, under Memory.');
      await db.transaction().execute((tx) => forgetMemory(tx, reader, id));
      return {
        text: 'Forgotten. It stays under Memory > Forgotten until a person restores it or deletes it for good.',
      };
    },
  });

export async function requireReader(db: Database, run: ActiveRun): Promise<Reader> {
  const reader = await readerOfRun(db, run);
  if (!reader) throw new Refusal('forbidden', 'The member who asked has left the workspace.');
  return reader;
}

/** A shared memory changes only at the person's wish: the model has read nothing from outside, or repeats their words. */
async function mayChange(db: Database, context: ToolContext, scope: MemoryScope, text?: string): Promise<boolean> {
  const { run, tools } = context;
  // An event is a stranger's text that nobody watches, and a personal memory steers all of its owner's later runs.
  if (scope === 'personal' && run.trigger !== 'trigger') return true;
  if (!isStartedByPerson(run)) return false;
  const entries = await context.transcript();
  const messages = entries.map(({ message }) => message);
  const calls = messages.flatMap((message) => (message.role === 'assistant' ? message.calls : []));
  const inward = new Set(calls.filter(({ name }) => tools.get(name)?.writtenBy === 'us').map(({ id }) => id));
  const isFromOutside = (message: Message): boolean =>
    message.role === 'tool' ? !inward.has(message.callId) : withoutUntrusted(message.text) !== message.text;
  if (!messages.some(isFromOutside)) return true;
  if (text === undefined) return false;

  const said = entries.filter(({ runId, message }) => runId === run.id && message.role === 'user');
  const [own = [], theirs = []] = await termsOf(db, [
    text,
    said.map(({ message }) => withoutUntrusted(message.text)).join('\n'),
  ]);
  const heard = new Set(theirs);
  return own.length > 0 && own.filter((term) => heard.has(term)).length >= own.length * QUOTED_SHARE;
}
