import type { Fault } from './faults.ts';
import { fileOf, helpersOf, type Outside } from './outside.ts';
import type { Job, Seen } from './workload.ts';

// It judges only by what clients and the outside world saw, and never reads the product's database.

export type Verdict = Awaited<ReturnType<typeof check>>;

/** A worker may learn of a sandbox's death only when it has itself recovered from the fault before. */
const LATE_NEWS_MS = 15_000;
/** What can come between a connector's call and the storing of its answer. */
const BREAKS_A_CALL = /worker|postgres|temporal|second host/;

export async function check(jobs: Job[], faults: Fault[], outside: Outside) {
  const found = {
    lostRuns: [] as string[],
    repeatedEffects: [] as string[],
    lostFiles: [] as string[],
    gapsInStreams: [] as string[],
    unexplainedUnknowns: [] as string[],
  };
  let unknowns = 0;
  for (const job of jobs) {
    const unfinished = job.runs.find(({ events }) => events.at(-1)?.type !== 'run.completed');
    const problem = job.problem ?? (unfinished && JSON.stringify(unfinished.events.at(-1)));
    if (problem) found.lostRuns.push(`${job.name} ${job.runs[0]?.runId}: ${problem}`);
    found.gapsInStreams.push(...job.runs.filter(hasGap).map(({ runId }) => runId));
    if (problem) continue;

    const { sandboxId } = await job.client.conversations.get(job.runs[0]!.events[0]!.conversationId);
    for (const name of [job.name, ...(job.kind === 'helpers' ? helpersOf(job.name) : [])]) {
      const content = await job.client.files
        .download(sandboxId, { path: fileOf(name) })
        .then((file) => file.text(), String);
      if (content !== `${name}\n`) found.lostFiles.push(`${fileOf(name)}: ${content}`);
    }
    for (const call of job.runs.flatMap(unknownOutcomes)) {
      unknowns++;
      const near = faults.filter(({ from, until }) => from <= call.until && until >= call.from - LATE_NEWS_MS);
      const hit = ({ sandboxIds, target }: Fault) =>
        call.tool === 'bash' ? sandboxIds.includes(sandboxId) : BREAKS_A_CALL.test(target);
      if (!near.some(hit))
        found.unexplainedUnknowns.push(`${job.name}: ${call.tool} at ${new Date(call.from).toISOString()}`);
    }
  }

  for (const [command, { size }] of outside.executions) if (size > 1) found.repeatedEffects.push(`command ${command}`);
  const calls = outside.connectorCalls();
  found.repeatedEffects.push(
    ...calls.filter((id, index) => calls.indexOf(id) < index).map((id) => `connector call ${id}`),
  );
  return { found, runs: jobs.length, faults: faults.length, effects: outside.executions.size + calls.length, unknowns };
}

function hasGap({ events, after }: Seen): boolean {
  return events.some(({ seq }, index) => seq !== after + index + 1);
}

function unknownOutcomes({ events }: Seen) {
  const started = events.filter((event) => event.type === 'tool.started');
  return events.flatMap((event) => {
    if (event.type !== 'tool.completed' || !event.message.text.startsWith('Outcome unknown')) return [];
    const start = started.find(({ callId }) => callId === event.callId);
    return { tool: start?.name, from: Date.parse(start?.at ?? event.at), until: Date.parse(event.at) };
  });
}
