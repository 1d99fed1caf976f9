import type { CallRef, Signalled, Wait } from '../../../contracts/workflows.ts';
import { presentFiles } from '../../artifacts/artifacts.ts';
import { passVariables } from '../../egress/git/passes.ts';
import { openDeltas, type DeltaWriter } from '../../events/deltas.ts';
import { presentGuides } from '../../git/guides.ts';
import { openPullRequest } from '../../git/pull-requests.ts';
import { configureGit, gitVariables, refreshGitSetup, type GitSetup } from '../../git/setup.ts';
import type { Database } from '../../platform/database.ts';
import { isOutage, Refusal } from '../../platform/errors.ts';
import { observe } from '../../platform/observations.ts';
import { showsPush, toGatedCall } from '../../policy/gate.ts';
import { showPreview } from '../../previews/ports.ts';
import {
  loadActiveRun,
  resultIdOf,
  workContextOf,
  type ActiveRun,
  type StopOptions,
  type OpenCall,
} from '../../runs/active-run.ts';
import { seenFiles } from '../../sandbox-tools/seen-files.ts';
import { bindCall } from '../../sandboxes/call-sandbox.ts';
import { findUntoldLosses } from '../../sandboxes/changes.ts';
import type { OpenSandbox } from '../../sandboxes/open.ts';
import { loadRedactor, type Redactor } from '../../secrets/redactor.ts';
import { secretVariables, type StoredSecret } from '../../secrets/usable.ts';
import { draftSkill } from '../../skills/drafts.ts';
import { placeSkills } from '../../skills/loading.ts';
import { usesSandbox, type CallContext, type ToolContext, type ToolResult } from '../../tools/tool.ts';
import { awaitAnswer, awaitTime, Parked } from '../../waits/call-waits.ts';
import { answerRefusals } from '../../waits/network.ts';
import { waitWhilePaused } from '../../waits/pause.ts';
import type { Agent, Attempt } from '../agent.ts';
import { bindConnectors } from '../connector-calls.ts';
import { awaitHelper } from '../helpers.ts';
import { memoryOfRun } from '../memory-tools.ts';
import { loadSkill } from '../skills.ts';
import { admitCall, type Admitted } from './admit-call.ts';
import { ANSWER_LOST, describeLosses, OUTCOME_UNKNOWN } from './losses.ts';
import { findOpenCall, startCall, storeResult } from './open-calls.ts';

/** A call that has passed its checks and the gate. */
interface Running extends Admitted {
  ref: CallRef;
  run: ActiveRun;
  call: OpenCall;
  signal: AbortSignal;
  deltas: DeltaWriter;
  secrets: StoredSecret[];
  git: GitSetup;
  redact: Redactor;
  common: CallContext;
}

/** Gives a call its result, unless an earlier attempt has, or says what it has to wait for. */
export async function runTool(
  agent: Agent,
  ref: CallRef & Signalled,
  attempt: Attempt,
  options: StopOptions = {},
): Promise<Wait | undefined> {
  const { db } = agent;
  const [run, call] = await Promise.all([loadActiveRun(db, ref, options), findOpenCall(db, ref.callId)]);
  if (!call) return undefined;
  const pause = call.startedAt ? undefined : await waitWhilePaused(db, ref, run, call.id);
  if (pause) return pause;
  const setup = await agent.setups.load(run);
  const admission = await admitCall(agent, ref, run, call, setup.tools);
  if ('wait' in admission) return admission.wait;
  if ('refusal' in admission) {
    await storeResult(db, ref, { text: admission.refusal, pin: admission.pin, failed: true });
    return undefined;
  }

  const { workspaceId, conversationId, memberId, sandboxId } = run;
  const target = { workspaceId, conversationId, runId: run.id, messageId: resultIdOf(call.id), callId: call.id };
  using deltas = openDeltas(db, { ...target, attempt: attempt.number });
  const { secrets, redact } = await loadRedactor(agent, run);
  const asker = { workspaceId, memberId, sandboxId, runId: run.id };
  const common: CallContext = {
    caller: { workspaceId, memberId, conversationId, callId: call.id },
    web: agent.openWeb(asker, attempt.signal),
    openPullRequest: (input) => openPullRequest(agent, asker, input, attempt.signal),
    room: call.resultLimit - Buffer.byteLength(admission.preface),
    memory: memoryOfRun(agent, run, redact),
    loadSkill: (name) => loadSkill(db, { ref, run, call }, setup.skills, name),
    ask: (question) => awaitAnswer(db, ref, question),
    sleep: (seconds) => awaitTime(db, ref, seconds),
    delegate: (delegation) => awaitHelper(agent, ref, { run, setup }, delegation),
  };
  const running = {
    ...admission,
    ref,
    run,
    call,
    signal: attempt.signal,
    deltas,
    common,
    secrets,
    git: await refreshGitSetup(db, run, setup.git, secrets),
    redact,
  };
  try {
    if (!usesSandbox(running.tool)) await runHere(agent, running);
    else await agent.sandboxes.slot(sandboxId).use((open) => runInSandbox(agent, running, open), deltas.progress);
    return undefined;
  } catch (error) {
    if (error instanceof Parked) return error.wait;
    throw error;
  }
}

async function runHere(agent: Agent, running: Running): Promise<void> {
  const { db } = agent;
  const { ref, call, tool, title } = running;
  const isFirst = !call.startedAt && (await startCall(db, ref, { name: tool.name, title })).isFirst;
  if (tool.effect === 'external' && !isFirst) return storeResult(db, ref, { text: ANSWER_LOST, failed: true });
  await storeResult(db, ref, await execute(db, running, withoutSandbox(agent, running)));
}

async function runInSandbox(agent: Agent, running: Running, sandbox: OpenSandbox): Promise<void> {
  const { db } = agent;
  const { ref, run, call, tool, title } = running;
  const { placement, connection, saver } = sandbox;
  const changes = tool.effect === 'sandbox';

  // Only a sandbox that has been placed more than once can have lost anything.
  const losses = placement.generation > 1 ? await findUntoldLosses(db, run, call.messageId) : [];
  if (losses.length > 0) {
    const interrupted = losses.some(({ id }) => id === call.id);
    const lead = interrupted ? OUTCOME_UNKNOWN : 'Not run, because the files are no longer as you left them.';
    const told = { losses, replyId: call.messageId };
    return storeResult(db, ref, { text: `${lead}\n${describeLosses(losses)}`, failed: true }, { told });
  }

  await Promise.all([placeSkills(db, sandbox, run), configureGit(connection, run, running.git)]);
  if (changes && !call.startedAt) await saver.readyForChange();
  running.signal.throwIfAborted();
  const change = changes ? { placement, bootId: connection.bootId } : undefined;
  const { bootId, isFirst } = await startCall(db, ref, { name: tool.name, title, change });
  // The agent's journal is what makes asking again safe, and it lives only as long as one boot.
  const unknown =
    changes && bootId !== connection.bootId ? OUTCOME_UNKNOWN : tool.unjournalled && !isFirst && ANSWER_LOST;
  const result = unknown
    ? { text: unknown, failed: true }
    : await execute(db, running, sandboxContext(agent, running, sandbox));

  const reader = { conversationId: run.conversationId, callId: call.id };
  const guides = running.redact.text(await presentGuides(connection, reader, running.input));
  const warning = changes && placement.saveError ? `\n\nWarning: the last snapshot failed. ${placement.saveError}` : '';
  await storeResult(db, ref, { ...result, text: result.text + guides + warning }, { changedIn: change?.placement });
  if (changes) saver.saveSoon();
}

async function execute(db: Database, running: Running, context: ToolContext): Promise<ToolResult> {
  const { ref, run, tool, input, preface, redact } = running;
  const startedAt = new Date();
  let result: ToolResult;
  try {
    result = await tool.run(input, context);
  } catch (error) {
    if (!(error instanceof Refusal) || isOutage(error)) throw error;
    result = { text: error.message, failed: true };
  }
  const outcome = { startedAt, errorCode: result.failed ? 'tool_error' : undefined };
  observe({
    operation: 'execute_tool',
    tool: tool.summary ?? tool.name,
    callId: ref.callId,
    ...workContextOf(run),
    ...outcome,
  });
  const text = result.text + (await answerRefusals(db, ref, run));
  return {
    ...result,
    text: preface + redact.text(text),
    personal: result.personal && redact.text(result.personal),
    view: redact.json(result.view),
  };
}

function sandboxContext(agent: Agent, running: Running, sandbox: OpenSandbox): ToolContext {
  const { run, call, signal, deltas, secrets, redact, common } = running;
  const { environment: plain, commandTimeoutSeconds } = sandbox.placement.settings;
  const pass = showsPush(toGatedCall(running.tool.name, running.input)) && passVariables(agent.config, call.id);
  const environment = {
    ...gitVariables(running.git),
    ...pass,
    ...plain,
    ...secretVariables(sandbox.placement, secrets),
  };
  const onOutput = redact.live((text) => deltas.write('output', text));
  const origin = { workspaceId: run.workspaceId, conversationId: run.conversationId, runId: run.id };
  const shower = { ...origin, memberId: run.memberId, sandboxId: run.sandboxId };
  return {
    ...common,
    connectors: bindConnectors(agent, running, sandbox),
    sandbox: bindCall(sandbox.connection, { callId: call.id, signal, onOutput, environment, commandTimeoutSeconds }),
    seenFiles: async () => seenFiles(await agent.transcripts.read(run), call.messageId),
    present: (paths) => presentFiles(agent, sandbox, origin, paths),
    showPreview: (wanted) => showPreview(agent, sandbox.connection, shower, wanted, signal),
    draftSkill: (path) => draftSkill(agent, sandbox, run, path),
  };
}

function withoutSandbox(agent: Agent, running: Running): ToolContext {
  const { tool, common } = running;
  const refuse = (): never => {
    throw new Error(`${tool.name} uses the sandbox, but declares that it has no effect.`);
  };
  return {
    ...common,
    connectors: bindConnectors(agent, running),
    get sandbox() {
      return refuse();
    },
    seenFiles: refuse,
    present: refuse,
    showPreview: refuse,
    draftSkill: refuse,
  };
}
