import { namesInGroup } from '../conversations/readable.ts';
import type { Log } from '../events/log.ts';

/** Moves a run's accepted messages into the transcript, in the order they came. Returns whether there were any. */
export async function drainInbox(log: Log, runId: string): Promise<boolean> {
  const accepted = await log.tx.deleteFrom('inbox').where('runId', '=', runId).returningAll().execute();
  const authors = accepted.length > 0 ? await namesInGroup(log.tx, log.conversationId) : undefined;
  for (const { id, memberId, text, attachments } of accepted.sort((a, b) => a.after - b.after)) {
    const modelOnly = authors && { author: authors.get(memberId) };
    log.addMessage(runId, { id, role: 'user', memberId, text, attachments, modelOnly });
  }
  const uploadIds = accepted.flatMap(({ attachments }) => attachments.map(({ uploadId }) => uploadId));
  if (uploadIds.length > 0) {
    await log.tx.updateTable('uploads').set({ awaitedBy: log.conversationId }).where('id', 'in', uploadIds).execute();
  }
  return accepted.length > 0;
}
