import { connectorNameOf } from '../../connectors/names.ts';
import type { ModelError, ModelRequest } from '../../models/model.ts';
import { isRefusal } from '../../models/refusals.ts';
import { jsonb, type Database } from '../../platform/database.ts';
import { changeRun, updateRun } from '../../runs/active-run.ts';
import { findSetup } from '../setup/setup.ts';
import { RetryLater, type Failure } from './model-failures.ts';

// A provider may have a rule for schemas that we do not know. That must not end every run of a workspace, so the run
// goes on with the tool behind search_tools and call_tool, where its schema is only text.

const ABOUT_SCHEMAS = /schema|grammar|function.?declarations|\btools[.[]/i;
/** As in `tools.3.custom`, `tools[3].function` and `tools[0].function_declarations[3]`. */
const PLACE = /(?:function_declarations|\btools(?!\[0\]\.function_declarations))[.[](\d+)/g;
/** Providers name one tool at a time. After this many, the rest follow together. */
const MAX_SINGLED_OUT = 2;

/** The connectors' tools that may have caused a failure: those that it points at, and all of them. */
export function findSuspects(
  error: ModelError,
  { tools }: Pick<ModelRequest, 'tools'>,
): Record<'named' | 'all', string[]> {
  const said = error.message;
  const places = new Set(Array.from(said.matchAll(PLACE), ([, place]) => Number(place)));
  const words = new Set(said.match(/[\w-]+/g));
  const isConnectors = (name: string): boolean => connectorNameOf(name) !== undefined;
  const names = tools.map(({ name }) => name);
  return {
    named: names.filter((name, place) => places.has(place) || words.has(name)).filter(isConnectors),
    all: names.filter(isConnectors),
  };
}

/** Stops offering the connectors' tools that may have caused a failure, if any may have, and returns what to throw. */
export async function withholdTools(db: Database, { ref, error, request }: Failure): Promise<RetryLater | undefined> {
  const { code, message } = error;
  // Some servers give no reason, and llama.cpp has sent its reasons with a 500.
  const isLikely = isRefusal(error, 'unexplained')
    ? ref.step === 1 || ABOUT_SCHEMAS.test(message)
    : isRefusal(error, 'server-error') && ABOUT_SCHEMAS.test(message);
  const { named, all } = findSuspects(error, request);
  if (!isLikely || all.length === 0) return undefined;

  return changeRun(db, ref, async (log, { id: runId, step, modelFailures }) => {
    const { tx } = log;
    const setup = await findSetup(tx, runId);
    if (!setup?.connectors) return undefined;
    if (step >= ref.step) return new RetryLater(code, 1);
    const isSingled = named.length > 0 && modelFailures < MAX_SINGLED_OUT;
    const refused = [...new Set([...(setup.connectors.refused ?? []), ...(isSingled ? named : all)])];
    const changed = jsonb({ ...setup, connectors: { ...setup.connectors, refused } });
    await tx.updateTable('runSetups').set({ setup: changed }).where('runId', '=', runId).execute();
    await updateRun(tx, runId, { modelFailures: modelFailures + 1 });
    const which = isSingled ? named.join(', ') : "the connectors' tools";
    const told = `${message} The run goes on, and reaches ${which} by search.`;
    log.addEvent(runId, { type: 'run.retrying', error: told, code, delayMs: 0 });
    return new RetryLater(code, 1);
  });
}
