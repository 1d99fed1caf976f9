import { findLastMessage } from '../../conversations/messages.ts';
import { readerOfRun } from '../../memory/access.ts';
import { describeRecalled, recall } from '../../memory/recall.ts';
import { newId } from '../../platform/ids.ts';
import { changeRun, type ActiveRun } from '../../runs/active-run.ts';
import type { Entry } from '../../runs/transcript.ts';
import type { Agent } from '../agent.ts';
import { BYTES_PER_TOKEN, inView, isSummary, shorten } from '../context.ts';
import type { Step } from './step.ts';

const WINDOW_SHARE = 0.05;
const MOST_TOKENS = 1500;
const CUE_BYTES = 2000;

/**
 * Adds a note with the memories that bear on a new message, or that a summary has just taken out of view. It follows
 * the message and never changes, so the prompt still only grows at its end. Returns the transcript with it.
 */
export async function withRecall(agent: Agent, { ref, run, entries, route }: Step): Promise<Entry[]> {
  const message = findCue(run, entries);
  const reader = message && (await readerOfRun(agent.db, run));
  if (!message || !reader) return entries;
  const bytes = Math.min(route.model.contextTokens * WINDOW_SHARE, MOST_TOKENS) * BYTES_PER_TOKEN;
  const found = await recall(agent, reader, { message, bytes, waitSeconds: agent.config.PERDURE_RECALL_WAIT_SECONDS });
  const view = inView(entries);
  const fresh = found.filter(({ id, version }) => !view.some(({ recalled }) => recalled?.[id] === version));
  if (fresh.length === 0) return entries;

  const shared = fresh.filter(({ scope }) => scope !== 'personal');
  const modelOnly = {
    recalled: Object.fromEntries(fresh.map(({ id, version }) => [id, version])),
    text: shared.length > 0 ? describeRecalled(shared) : undefined,
    personal: shared.length < fresh.length ? { memberId: run.memberId, text: describeRecalled(fresh) } : undefined,
  };
  await changeRun(agent.db, ref, async (log) => {
    // A late attempt must not add a second one.
    if (((await findLastMessage(log.tx, run.conversationId))?.seq ?? 0) > run.lastSeq) return;
    const text = fresh.length === 1 ? 'Recalled 1 memory.' : `Recalled ${fresh.length} memories.`;
    log.addMessage(run.id, { id: newId('msg'), role: 'note', subject: 'memory', text, modelOnly });
  });
  return agent.transcripts.read(run);
}

/** Undefined in the middle of a task, so that those steps cost no query. */
function findCue(run: ActiveRun, entries: Entry[]): string | undefined {
  const unread = entries.slice(
    entries.findLastIndex(({ message, recalled }) => message.role === 'assistant' || recalled) + 1,
  );
  const said = ({ runId, message }: Entry): boolean => message.role === 'user' && runId === run.id;
  const cues = (unread.some(isSummary) ? entries : unread).filter(said);
  return cues.length > 0 ? shorten(cues.map(({ message }) => message.text).join('\n'), CUE_BYTES) : undefined;
}
