import type { Memory, MemoryScope } from '../../contracts/memory.ts';
import type { Message } from '../../contracts/messages.ts';
import { readerOfRun, type Reader } from '../memory/access.ts';
import { search } from '../memory/find.ts';
import { addMemory, changeMemory, deleteMemory, getMemory } from '../memory/memories.ts';
import { termsOf } from '../memory/search/terms.ts';
import { Refusal } from '../platform/errors.ts';
import type { ActiveRun } from '../runs/active-run.ts';
import { isAttended } from '../runs/attended.ts';
import type { Redactor } from '../secrets/redactor.ts';
import type { RunMemory } from '../tools/tool.ts';
import { withoutUntrusted } from '../web/untrusted.ts';
import type { Agent } from './agent.ts';

/** Their results hold nothing that a file, a page or a server wrote. */
const INWARD_TOOLS = new Set(['remember', 'forget', 'update_plan', 'ask_user', 'sleep', 'write_file', 'present_files']);
/** Of a text's terms, for it to count as the person's own words. */
const QUOTED_SHARE = 0.9;

/** Memory as one run's tools may use it. */
export function memoryOfRun(agent: Agent, run: ActiveRun, redact: Redactor): RunMemory {
  const { db } = agent;
  const origin = { source: 'agent', conversationId: run.conversationId } as const;

  // An event is a stranger's text that nobody watches, and a personal memory steers all of its owner's later runs.
  const isFreeToChange = (scope: MemoryScope): boolean => scope === 'personal' && run.trigger !== 'trigger';

  async function findReader(): Promise<Reader> {
    const reader = await readerOfRun(db, run);
    if (!reader) throw new Refusal('forbidden', 'The member who asked has left the workspace.');
    return reader;
  }

  async function remember(written: string, wanted: MemoryScope | undefined, replaces?: string): Promise<Memory> {
    const reader = await findReader();
    const text = redact.text(written);
    const old = replaces ? await getMemory(db, reader, replaces) : undefined;
    if (old && wanted && wanted !== old.scope) {
      throw new Refusal(
        'invalid',
        `Not remembered: an update keeps its scope, here ${old.scope}. Leave out replaces to add a new memory.`,
      );
    }
    const scope = old?.scope ?? wanted ?? (run.kind === 'group' ? 'workspace' : 'personal');
    // The person's words vouch for a text, but not for the choice of a memory to overwrite with it.
    const quoted = old ? undefined : text;
    const trusted = isFreeToChange(scope) || (await speaksForPerson(agent, run, quoted));
    const draft = { text, scope, status: trusted ? 'active' : 'proposed', replacesId: old?.id } as const;
    // In a group, a person may still add to their own memory: nothing of it is read out.
    const writer = { ...reader, sharedIn: undefined };
    return db
      .transaction()
      .execute((tx) =>
        old && trusted ? changeMemory(tx, reader, old.id, { text }, origin) : addMemory(tx, writer, draft, origin),
      );
  }

  async function forget(id: string): Promise<void> {
    const reader = await findReader();
    const { scope } = await getMemory(db, reader, id);
    if (!isFreeToChange(scope) && !(await speaksForPerson(agent, run))) {
      throw new Refusal('forbidden', 'Not forgotten: from here, only a person can delete that memory, under Memory.');
    }
    await db.transaction().execute((tx) => deleteMemory(tx, reader, id));
  }

  return {
    remember,
    forget,
    async search(query) {
      const reader = await findReader();
      return { ...(await search(agent, reader, query)), shared: reader.sharedIn !== undefined };
    },
  };
}

/** Whether a change is the person's wish: the model has read nothing from outside, or it repeats their words. */
async function speaksForPerson({ db, transcripts }: Agent, run: ActiveRun, text?: string): Promise<boolean> {
  if (!isAttended(run)) return false;
  const entries = await transcripts.read(run);
  const messages = entries.map(({ message }) => message);
  const calls = messages.flatMap((message) => (message.role === 'assistant' ? message.calls : []));
  const inward = new Set(calls.filter(({ name }) => INWARD_TOOLS.has(name)).map(({ id }) => id));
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
