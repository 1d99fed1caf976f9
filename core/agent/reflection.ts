import { learn } from '../memory/learning.ts';
import { indexRun } from '../memory/past-work.ts';
import { getMemorySettings } from '../memory/settings.ts';
import type { ModelCall } from '../models/gateway.ts';
import type { ModelRequest } from '../models/model.ts';
import { isStartedByPerson, spenderOf } from '../runs/active-run.ts';
import { loadRedactor } from '../secrets/redactor.ts';
import { findActor } from '../tenancy/actor.ts';
import { withoutUntrusted } from '../web/untrusted.ts';
import type { Agent, Attempt } from './agent.ts';
import { shorten } from './context.ts';

const SAID_BYTES = 6000;

/** Makes an ended run findable, and says whether there is something to learn from it. */
export async function recordRun({ db, config }: Agent, runId: string): Promise<{ learn: boolean }> {
  const run = await db.selectFrom('runs').selectAll().where('id', '=', runId).executeTakeFirst();
  if (run) await indexRun(db, run);
  return { learn: config.PERDURE_MEMORY_LEARNING && run?.status === 'completed' && isStartedByPerson(run) };
}

export async function learnFromRun(agent: Agent, runId: string, { signal }: Attempt): Promise<void> {
  const { db } = agent;
  const run = await db.selectFrom('runs').selectAll().where('id', '=', runId).executeTakeFirst();
  const actor = run && (await findActor(db, run.memberId));
  if (!run || !actor) return;
  const settings = await getMemorySettings(db, actor);
  if (!settings.learn || !settings.learnFromMe) return;

  const { conversationId } = run;
  const messages = await db
    .selectFrom('messages')
    .select(['text', 'details'])
    .where((eb) => eb.and({ conversationId, runId, role: 'user' }))
    .orderBy('seq')
    .execute();
  const own = messages.filter(({ details }) => 'memberId' in details && details.memberId === actor.memberId);
  if (own.length === 0) return;
  const { redact } = await loadRedactor(agent, run);
  const said = shorten(redact.text(own.map(({ text }) => withoutUntrusted(text)).join('\n\n')), SAID_BYTES);
  const call: ModelCall = { ...spenderOf(run), purpose: 'memory' };
  const ask = async (request: ModelRequest): Promise<string> =>
    (await agent.models.ask(call, request, signal))?.text ?? '';
  await learn(agent, { actor, conversationId, said, ask });
}
