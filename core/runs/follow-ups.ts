import { sql } from 'kysely';
import { SEARCH_ATTRIBUTES } from '../../contracts/workflows.ts';
import { startPending, type Subject } from '../platform/background.ts';
import type { Chore } from '../platform/chores.ts';
import type { Row, Transaction } from '../platform/database.ts';
import { enqueue } from '../platform/outbox.ts';
import type { Services } from '../platform/services.ts';
import { workflowIdOf } from './active-run.ts';

const IS_RECENT = sql`root_run_id is null and ended_at > now() - interval '1 day'`;
const UNTITLED = sql`
  select conversation_id, runs.workspace_id, ended_at from runs join conversations on conversations.id = conversation_id
  where ${IS_RECENT} and status = 'completed' and title_source = 'task'
`;
const UNINDEXED = sql`
  select id, workspace_id, ended_at from runs where ${IS_RECENT} and (
    select bool_and(passages.id is null) from messages
    left join passages on passages.conversation_id = runs.conversation_id and message_id = messages.id
    where messages.conversation_id = runs.conversation_id and run_id = runs.id
  )
`;

/** In workflows of their own and after the run, so that no answer waits for them or for a model that they keep busy. */
export async function requestFollowUps(tx: Transaction, run: Row<'runs'>, isCompleted: boolean): Promise<void> {
  const conversation = tx.selectFrom('conversations').select('titleSource').where('id', '=', run.conversationId);
  if (isCompleted && (await conversation.executeTakeFirstOrThrow()).titleSource === 'task')
    await requestTitle(tx, { id: run.conversationId, workspaceId: run.workspaceId });
  await requestReflection(tx, run);
}

/** Temporal refuses a second start of one that it knows, so a title that failed is not asked for again. */
export function restartLostFollowUps(deps: Pick<Services, 'db' | 'outbox'>): Chore[] {
  const seconds = 600;
  return [
    startPending(deps, { name: 'restart lost titles', seconds, pending: UNTITLED }, requestTitle),
    startPending(deps, { name: 'restart lost memory work', seconds, pending: UNINDEXED }, async (tx, { id }) => {
      const run = await tx.selectFrom('runs').selectAll().where('id', '=', id).executeTakeFirst();
      if (run) await requestReflection(tx, run);
    }),
  ];
}

function requestTitle(tx: Transaction, { id: conversationId, workspaceId }: Subject): Promise<void> {
  const title = { workflow: 'titleConversation', input: { conversationId } };
  return enqueue(tx, `${conversationId}~title`, { ...title, ...inBackground(workspaceId) });
}

function requestReflection(tx: Transaction, run: Row<'runs'>): Promise<void> {
  const reflection = { workflow: 'reflectOnRun', input: { runId: run.id } };
  return enqueue(tx, `${workflowIdOf(run)}~memory`, { ...reflection, ...inBackground(run.workspaceId) });
}

function inBackground(workspaceId: string) {
  return { kind: 'start', priority: 'background', attributes: { [SEARCH_ATTRIBUTES.workspace]: workspaceId } } as const;
}
