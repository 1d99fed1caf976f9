import { setTimeout as sleep } from 'node:timers/promises';
import { PerdureError, type Client, type LoggedEvent } from '../../client/index.ts';
import { fileOf, helpersOf } from './outside.ts';

/** What a client saw of a run or a helper. */
export interface Seen {
  runId: string;
  /** The `seq` before its first event. */
  after: number;
  events: LoggedEvent[];
}

export interface Job {
  name: string;
  kind: string;
  client: Client;
  /** The lead first. */
  runs: Seen[];
  problem?: string;
  sandboxId?: string;
  /** Those that could not be fetched at the moment when it completed. */
  missingFiles?: string[];
}

/** Asks for one run and follows it to its end, approving what it asks for. */
export async function carryOut(job: Job, signal: AbortSignal): Promise<void> {
  const { client, kind, name } = job;
  const task = `chaos ${kind} ${name}`;
  async function follow(runId: string, after: number): Promise<void> {
    const seen: Seen = { runId, after, events: [] };
    job.runs.push(seen);
    const helpers = [];
    for await (const event of client.runs.events(runId, { after, signal })) {
      if ('seq' in event) seen.events.push(event);
      if (event.type === 'helper.started') helpers.push(follow(event.helperRunId, 0).catch(note));
      if (event.type === 'approval.requested') await insist(() => client.approvals.approve(event.approvalId), signal);
    }
    await Promise.all(helpers);
  }
  const note = (error: unknown) => void (job.problem ??= signal.aborted ? 'It did not end in time.' : String(error));
  try {
    const { runId, after } =
      kind === 'schedule' ? await schedule(job, task, signal) : await client.runs.start({ task });
    await follow(runId, after);
    job.sandboxId = (await client.conversations.get(job.runs[0]!.events[0]!.conversationId)).sandboxId;
    job.missingFiles = await findMissingFiles(job);
  } catch (error) {
    note(error);
  }
}

export async function findMissingFiles({ client, name: lead, kind, sandboxId }: Job): Promise<string[]> {
  const missing = [];
  for (const name of [lead, ...(kind === 'helpers' ? helpersOf(lead) : [])]) {
    const fetchIt = () => client.files.download(sandboxId!, { path: fileOf(name) }).then((file) => file.text());
    // A download that breaks off says nothing of the file.
    const content = await fetchIt().catch((error) =>
      error instanceof PerdureError ? String(error) : fetchIt().catch(String),
    );
    if (content !== `${name}\n`) missing.push(`${fileOf(name)}: ${content}`);
  }
  return missing;
}

async function schedule({ client, name }: Job, prompt: string, signal: AbortSignal) {
  const soon = () => new Date(Date.now() + 5000).toISOString();
  await insist(() => client.schedules.create({ name, prompt, at: soon() }), signal, /past|passed/);
  for (;;) {
    await sleep(1000, undefined, { signal });
    const { items } = await client.schedules.history(name);
    if (items[0]?.runId) return { runId: items[0].runId, after: 0 };
    if (items[0] && items[0].status !== 'waiting')
      throw new Error(`Its firing was ${items[0].status}: ${items[0].reason}`);
  }
}

/** For a request that the client does not repeat by itself. A conflict means that an earlier try took effect. */
async function insist(request: () => Promise<unknown>, signal: AbortSignal, alsoRepeat?: RegExp): Promise<void> {
  for (;;) {
    try {
      await request();
      return;
    } catch (error) {
      if (!(error instanceof PerdureError)) throw error;
      if (error.code === 'conflict') return;
      if (
        !['unreachable', 'unavailable'].includes(error.code) &&
        error.status !== 503 &&
        !alsoRepeat?.test(error.message)
      )
        throw error;
      await sleep(300, undefined, { signal });
    }
  }
}
