import type { CallRef, Signalled, Wait } from '../../../contracts/workflows.ts';
import { placeBrand } from '../../brand/place.ts';
import { passVariables } from '../../egress/git/passes.ts';
import { openDeltas, type DeltaWriter } from '../../events/deltas.ts';
import { presentGuides } from '../../git/guides.ts';
import { configureGit, gitVariables, refreshGitSetup, type GitSetup } from '../../git/setup.ts';
import type { Database } from '../../platform/database.ts';
import { onRefusal } from '../../platform/errors.ts';
import { observe } from '../../platform/observations.ts';
import { showsPush, toGatedCall } from '../../policy/gate.ts';
import { loadActiveRun, resultIdOf, workContextOf, type StopOptions } from '../../runs/active-run.ts';
import { bindCall, type CallSandbox } from '../../sandboxes/call-sandbox.ts';
import { findUntoldLosses } from '../../sandboxes/changes.ts';
import type { OpenSandbox } from '../../sandboxes/open.ts';
import { loadRedactor } from '../../secrets/redactor.ts';
import { secretVariables, type StoredSecret } from '../../secrets/usable.ts';
import { placeSkills } from '../../skills/loading.ts';
import { usesSandbox, type SandboxTool, type ToolContext, type ToolResult, type Waiting } from '../../tools/tool.ts';
import { answerRefusals } from '../../waits/network.ts';
import { findPause } from '../../waits/pause.ts';
import type { Agent, Attempt } from '../agent.ts';
import { admitCall, type Admitted } from './admit-call.ts';
import { ANSWER_LOST, describeLosses, OUTCOME_UNKNOWN } from './losses.ts';
import { findOpenCall, startCall, storeResult } from './open-calls.ts';

/** A call that has passed its checks and the gate. */
type Running = Admitted & ToolContext;
type InSandbox = Running & { tool: SandboxTool; deltas: DeltaWriter; secrets: StoredSecret[]; git: GitSetup };

/** Gives a call its result, unless an earlier attempt has, or says what it has to wait for. */
export async function runTool(
  agent: Agent,
  ref: CallRef & Signalled,
  attempt: Attempt,
  options: StopOptions = {},
): Promise<Wait | void> {
  const { db } = agent;
  const [run, call] = await Promise.all([loadActiveRun(db, ref, options), findOpenCall(db, ref.callId)]);
  if (!call) return;
  const pause = call.startedAt ? undefined : await findPause(db, run, call.id);
  if (pause) return pause;
  const setup = await agent.setups.load(run);
  const admission = await admitCall(agent, { ref, run, call, tools: setup.tools });
  if ('wait' in admission) return admission.wait;
  if ('refusal' in admission)
    return storeResult(db, ref, { text: admission.refusal, pin: admission.pin, failed: true });

  const { workspaceId, conversationId, memberId, sandboxId } = run;
  const target = { workspaceId, conversationId, runId: run.id, messageId: resultIdOf(call.id), callId: call.id };
  using deltas = openDeltas(db, { ...target, attempt: attempt.number });
  const { secrets, redact } = await loadRedactor(agent, run);
  const running: Running = {
    ...admission,
    ref,
    run,
    call,
    setup,
    caller: { workspaceId, memberId, sandboxId, runId: run.id },
    signal: attempt.signal,
    room: call.resultLimit - Buffer.byteLength(admission.preface),
    redact,
    progress: (text) => deltas.progress(redact.text(text)),
    transcript: () => agent.transcripts.read(run),
    tools: setup.tools.byName,
  };
  const { tool, input, title } = admission;
  if (usesSandbox(tool)) {
    const inSandbox = { ...running, tool, deltas, secrets, git: await refreshGitSetup(db, run, setup.git, secrets) };
    return await agent.sandboxes.slot(sandboxId).use((open) => runInSandbox(agent, inSandbox, open), deltas.progress);
  }

  const isFirst = !call.startedAt && (await startCall(db, ref, { name: tool.name, title })).isFirst;
  if (tool.effect === 'external' && !isFirst) return await storeResult(db, ref, { text: ANSWER_LOST, failed: true });
  const outcome = await execute(db, running, () => tool.run(input, running));
  return 'wait' in outcome ? outcome.wait : await storeResult(db, ref, outcome);
}

async function runInSandbox(agent: Agent, running: InSandbox, open: OpenSandbox): Promise<void> {
  const { db } = agent;
  const { ref, run, call, tool, input, title } = running;
  const { placement, connection, saver } = open;
  const changes = tool.effect === 'sandbox';

  // Only a sandbox that has been placed more than once can have lost anything.
  const losses = placement.generation > 1 ? await findUntoldLosses(db, run, call.messageId) : [];
  if (losses.length > 0) {
    const interrupted = losses.some(({ id }) => id === call.id);
    const lead = interrupted ? OUTCOME_UNKNOWN : 'Not run, because the files are no longer as you left them.';
    const told = { losses, replyId: call.messageId };
    return storeResult(db, ref, { text: `${lead}\n${describeLosses(losses)}`, failed: true }, { told });
  }

  const [brand] = await Promise.all([
    placeBrand(db, open.readOnly, run),
    placeSkills(db, open, run),
    configureGit(connection, run, running.git),
  ]);
  if (changes && !call.startedAt) await saver.readyForChange();
  running.signal.throwIfAborted();
  const change = changes ? { placement, bootId: connection.bootId } : undefined;
  const { bootId, isFirst } = await startCall(db, ref, { name: tool.name, title, change });
  // The agent's journal is what makes asking again safe, and it lives only as long as one boot.
  const unknown =
    changes && bootId !== connection.bootId ? OUTCOME_UNKNOWN : tool.unjournalled && !isFirst && ANSWER_LOST;
  const result = unknown
    ? { text: unknown, failed: true }
    : await execute(db, running, () =>
        connection.fetching.watch(running.progress, async () =>
          tool.run(input, { ...running, sandbox: { ...open, ...bind(agent, running, open, brand) } }),
        ),
      );

  const reader = { conversationId: run.conversationId, callId: call.id };
  const guides = running.redact.text(await presentGuides(connection, reader, input));
  const warning = changes && placement.saveError ? `\n\nWarning: the last snapshot failed. ${placement.saveError}` : '';
  await storeResult(db, ref, { ...result, text: result.text + guides + warning }, { changedIn: change?.placement });
  if (changes) saver.saveSoon();
}

/** Runs the tool, and makes its result fit to be stored. */
async function execute<Outcome extends ToolResult | Waiting>(
  db: Database,
  { ref, run, tool, preface, redact }: Running,
  work: () => Promise<Outcome>,
): Promise<Outcome | ToolResult> {
  const startedAt = new Date();
  const result = await Promise.try(work).catch(
    onRefusal(({ message }): ToolResult => ({ text: message, failed: true })),
  );
  if ('wait' in result) return result;
  const span = { operation: 'execute_tool', tool: tool.summary ?? tool.name, callId: ref.callId, startedAt } as const;
  observe({ ...span, ...workContextOf(run), errorCode: result.failed ? 'tool_error' : undefined });
  const text = result.text + (await answerRefusals(db, run));
  return {
    ...result,
    text: preface + redact.text(text),
    personal: result.personal && redact.text(result.personal),
    view: redact.json(result.view),
  };
}

function bind(
  { config }: Agent,
  running: InSandbox,
  { connection, placement }: OpenSandbox,
  brand: Record<string, string>,
): CallSandbox {
  const { call, tool, input, signal, deltas, secrets, git, redact } = running;
  const { environment: plain, commandTimeoutSeconds } = placement.settings;
  const pass = showsPush(toGatedCall(tool.name, input)) && passVariables(config, call.id);
  const environment = { ...gitVariables(git), ...pass, ...brand, ...plain, ...secretVariables(placement, secrets) };
  const onOutput = redact.live((text) => deltas.write('output', text));
  return bindCall(connection, { callId: call.id, signal, onOutput, environment, commandTimeoutSeconds });
}
