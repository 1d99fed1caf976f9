import { createClient, isEndEvent, type Client, type EndEvent, type Run, type RunEvent } from '../../client/index.ts';
import { OUTAGE_CODES } from '../../core/models/model.ts';
import { startSite } from '../../tests/support/local-site.ts';
import { sum } from './data.ts';
import { outcomeOf } from './outcome.ts';
import type { Sandbox } from './sandbox.ts';
import type { Fault, Problem } from './task.ts';

export interface Attempt {
  /** `error`: the provider failed, so the try says nothing about the model. */
  status: 'passed' | 'failed' | 'error';
  /** Missing if it passed. */
  fault: Fault;
  /** Of the provider's failure. */
  code: string | undefined;
  /** As its replies name it. */
  model: string | undefined;
  /** Replies of the model, its helpers' included. */
  steps: number;
  /** The lead's tool calls. */
  calls: number;
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  /** Null if a call has no known price. */
  dollars: number | null;
  seconds: number;
}

export interface AttemptOptions {
  maxSteps: number;
  maxMinutes: number;
  /** For the check. */
  sandbox: Sandbox;
  signal: AbortSignal;
  log: (line: string) => void;
}

interface Watched extends Pick<Attempt, 'model' | 'steps' | 'calls'> {
  end: EndEvent | undefined;
  /** A failure of the provider that no reply has followed. */
  outage: { code: string; error: string } | undefined;
}

const NAME = 'Evaluation';
const NOBODY_THERE = 'Nobody can say more. Use your own judgement.';

/** Runs the problem as a person would, and checks what came of it. */
export async function attempt(
  installation: { url: string; client: Client },
  problem: Problem,
  options: AttemptOptions,
): Promise<Attempt> {
  // Files and skills belong to a workspace, but a memory may be the whole organization's.
  const workspace = await installation.client.workspaces.createOrganization(NAME);
  const { key } = await installation.client.workspaces.createKey(workspace.id, { name: NAME, scope: 'full' });
  const client = createClient({ url: installation.url, token: key });
  using site = await startSite(problem.pages ?? {});
  await site.admit(client);
  const result = await run(client, problem, options);
  // This ends its sandbox too, with whatever the model left running there.
  await client.workspaces.delete(workspace.name);
  return result;
}

async function run(client: Client, problem: Problem, options: AttemptOptions): Promise<Attempt> {
  const uploads = Object.entries(problem.files ?? {}).map(([name, content]) =>
    client.files.upload(name, new Blob([Buffer.from(content)])),
  );
  const uploadIds = (await Promise.all(uploads)).map(({ id }) => id);
  const began = Date.now();
  const { runId, conversationId } = await client.runs.start({ task: problem.prompt, uploadIds });
  // Otherwise the model is asked for a title while the next try runs.
  await client.conversations.change(conversationId, { title: NAME });
  const { end, model, steps, calls, outage } = await watch(client, runId, options);
  const seconds = Math.round((Date.now() - began) / 1000);

  const helpers = (await client.runs.list({ parentRunId: runId })).items;
  const { inputTokens, cachedTokens, outputTokens, dollars, unpricedCalls } = await client.usage.ofRun(runId);
  let fault: Fault =
    steps < options.maxSteps ? `not done after ${options.maxMinutes} min` : `not done after ${steps} steps`;
  if (end?.type === 'run.failed') fault = end.error;
  if (end?.type === 'run.completed') fault = await problem.fault(await outcomeOf(client, end), options.sandbox);
  const error = fault ? (outage ?? helpers.map(outageOf).find(Boolean)) : undefined;
  return {
    status: error ? 'error' : fault ? 'failed' : 'passed',
    fault: error?.error ?? fault,
    code: error?.code,
    model,
    steps: steps + sum(helpers.map((helper) => helper.steps)),
    calls,
    inputTokens,
    cachedTokens,
    outputTokens,
    dollars: unpricedCalls > 0 ? null : dollars,
    seconds,
  };
}

async function watch(client: Client, runId: string, options: AttemptOptions): Promise<Watched> {
  const { maxSteps, maxMinutes, signal, log } = options;
  const watched: Watched = { end: undefined, model: undefined, steps: 0, calls: 0, outage: undefined };
  using _limit = setTimeout(() => void client.runs.stop(runId).catch(() => {}), maxMinutes * 60_000);
  for await (const event of client.runs.events(runId, { signal })) {
    for (const line of describe(event)) log(line);
    if (event.type === 'message.created' && event.message.role === 'assistant') {
      const { model, calls } = event.message;
      Object.assign(watched, {
        model,
        steps: watched.steps + 1,
        calls: watched.calls + calls.length,
        outage: undefined,
      });
      if (watched.steps === maxSteps && calls.length > 0) await client.runs.stop(runId);
    }
    if (event.type === 'question.asked') {
      // The run may have been stopped since it asked.
      await client.runs.answer(runId, { callId: event.callId, text: NOBODY_THERE }).catch(() => {});
    }
    if (event.type === 'approval.requested') {
      await client.approvals.reject(event.approvalId, { reason: NOBODY_THERE }).catch(() => {});
    }
    if (event.type === 'run.retrying' || event.type === 'run.failed') {
      watched.outage = outageOf({ errorCode: event.code, error: event.error });
    }
    if (isEndEvent(event)) watched.end = event;
  }
  return watched;
}

function outageOf({ errorCode, error }: Pick<Run, 'errorCode' | 'error'>): Watched['outage'] {
  const code = OUTAGE_CODES.find((outage) => outage === errorCode);
  return code && { code, error: error ?? code };
}

function describe(event: RunEvent): string[] {
  if (event.type === 'message.created' && event.message.role === 'assistant') {
    const { text, calls } = event.message;
    return [...(text ? [`says: ${text}`] : []), ...calls.map((call) => `calls: ${call.name} ${call.arguments}`)];
  }
  if (event.type === 'message.delta' && event.channel === 'progress') return [event.text];
  if (event.type === 'tool.completed') return [`gets: ${event.message.text}`];
  return event.type === 'run.retrying' ? [`retries: ${event.error}`] : [];
}
