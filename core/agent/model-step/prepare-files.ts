import type { RunRef } from '../../../contracts/workflows.ts';
import { jsonb } from '../../platform/database.ts';
import { isOutage, onRefusal, Refusal } from '../../platform/errors.ts';
import { newId } from '../../platform/ids.ts';
import { formatBytes } from '../../platform/text.ts';
import { changeRun, loadActiveRun, resultIdOf, updateRun, type ActiveRun } from '../../runs/active-run.ts';
import type { Report } from '../../sandboxes/backends/backend.ts';
import { writeAside } from '../../sandboxes/call-sandbox.ts';
import { placeUpload } from '../../sandboxes/place-upload.ts';
import { loadRedactor } from '../../secrets/redactor.ts';
import type { Agent } from '../agent.ts';
import { resultFile } from '../context.ts';
import { showAttachments, type Attached } from './attachments.ts';
import { openReplyDeltas, prepareStep } from './step.ts';
import { undoChanges } from './undo.ts';

/** A full disk costs the file, not the run: the model needs its next step to make room. */
const unlessRefused = onRefusal(() => {});

/** Brings the sandbox to what the next model call expects: earlier changes undone, attachments and long results in place. */
export async function prepareFiles(agent: Agent, ref: RunRef): Promise<void> {
  const run = await loadActiveRun(agent.db, ref);
  using deltas = openReplyDeltas(agent.db, run, run.step + 1);
  await undoChanges(agent, ref, run, deltas.progress);
  await placeAttachments(agent, ref, run, deltas.progress);
  await fileResults(agent, ref, run, deltas.progress);
}

async function fileResults(agent: Agent, ref: RunRef, run: ActiveRun, report: Report): Promise<void> {
  if (run.unfiled.length === 0) return;
  const { db } = agent;
  await agent.sandboxes.slot(run.sandboxId).use(async ({ connection, saver }) => {
    const sinceSnapshot = await saver.readyToRecord();
    for (const id of run.unfiled) {
      const stored = db
        .selectFrom('messages')
        .select('text')
        .where('id', 'in', [id, resultIdOf(id)]);
      const { text: content } = await stored.executeTakeFirstOrThrow();
      const file = { callId: `${id}-result`, path: resultFile(id), content };
      await writeAside(connection, file).catch(unlessRefused);
    }
    const change = { kind: 'checkpoint', title: 'Long results', conversationId: run.conversationId } as const;
    await saver.record({ ...change, sinceSnapshot, paths: run.unfiled.map(resultFile) }).catch(unlessRefused);
  }, report);
  await changeRun(db, ref, (log) => updateRun(log.tx, run.id, { unfiled: jsonb([]) }));
}

async function placeAttachments(agent: Agent, ref: RunRef, run: ActiveRun, report: Report): Promise<void> {
  const { db } = agent;
  const { conversationId } = run;
  const uploads = await db
    .selectFrom('uploads')
    .selectAll()
    .where('awaitedBy', '=', conversationId)
    .orderBy('id')
    .execute();
  if (uploads.length === 0) return;

  const [{ route }, { redact }] = await Promise.all([prepareStep(agent, run), loadRedactor(agent, run)]);
  const { lines, shown } = await agent.sandboxes.slot(run.sandboxId).use(async (sandbox) => {
    const placed: string[] = [];
    const attached: Attached[] = [];
    for (const upload of uploads) {
      try {
        const place = await placeUpload(agent, sandbox, upload, { conversationId, runId: run.id });
        const path = upload.name.endsWith('/') ? `${place}/` : place;
        attached.push({ path, bytes: upload.bytes ?? 0 });
        placed.push(`- ${path} (${formatBytes(upload.bytes ?? 0)})`);
      } catch (error) {
        if (!(error instanceof Refusal) || isOutage(error)) throw error;
        placed.push(`- ${upload.name} could not be put there. Tell the person why: ${error.message}`);
      }
    }
    return { lines: placed, shown: await showAttachments(sandbox.connection, attached, route.model) };
  }, report);
  const text = ['Attached files:', ...lines].join('\n');
  // Apart from the notice, which speaks for Perdure.
  const forModel = [`<notice>\n${text}\n</notice>`, ...shown.texts.map((part) => redact.text(part))].join('\n\n');

  const ids = uploads.map(({ id }) => id);
  await changeRun(db, ref, async (log) => {
    const announced = await log.tx
      .updateTable('uploads')
      .set({ awaitedBy: null })
      .where('awaitedBy', '=', conversationId)
      .where('id', 'in', ids)
      .executeTakeFirst();
    if (announced.numUpdatedRows === 0n) return;
    const images = shown.images.length > 0 ? shown.images : undefined;
    const modelOnly = { text: forModel, images, files: { shown: shown.versions } };
    log.addMessage(run.id, { id: newId('msg'), role: 'note', subject: 'uploads', text, modelOnly });
  });
}
