import { openDeltas, type DeltaWriter } from '../../events/deltas.ts';
import type { Database } from '../../platform/database.ts';
import { replyIdOf, type ActiveRun } from '../../runs/active-run.ts';
import type { Entry } from '../../runs/transcript.ts';
import type { RunAtStep } from '../../waits/checks.ts';
import type { Agent } from '../agent.ts';
import type { Opening, Setup } from '../setup/setup.ts';
import { callFor, followRoute, type Route } from './model-route.ts';

/** What a run's next request is made of. */
export interface Prepared {
  setup: Setup;
  entries: Entry[];
  route: Route;
  opening: Opening;
}

export type Step = RunAtStep & Prepared;

export async function prepareStep(agent: Agent, run: ActiveRun): Promise<Prepared> {
  const setup = await agent.setups.load(run);
  const [entries, chain] = await Promise.all([
    agent.transcripts.read(run),
    agent.models.route(callFor(run, setup, 'step')),
  ]);
  const route = followRoute(run, chain);
  return { setup, entries, route, opening: setup.openingFor(route.model) };
}

/** What goes before the model's first attempt is numbered 0, so that the pieces of its reply withdraw it. */
export function openReplyDeltas(db: Database, run: ActiveRun, step: number, attempt = 0): DeltaWriter {
  const { id: runId, workspaceId, conversationId } = run;
  return openDeltas(db, { workspaceId, conversationId, runId, messageId: replyIdOf(runId, step), attempt });
}
