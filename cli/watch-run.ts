import { isEndEvent, type Client, type EndEvent } from '../client/index.ts';
import { EXIT, interruption } from './exit.ts';
import { print, printable, printJson, report } from './output.ts';
import { createPrompter } from './prompts.ts';
import { createRenderer } from './render-run.ts';

export interface WatchOptions {
  json?: boolean;
  /** Return after the first event. */
  detach?: boolean;
}

const FILES_LISTED = 10;

/** Follows a run to its end, and sets the exit status by how it ended. Ctrl-C leaves the run going. */
export async function watchRun(
  client: Client,
  { runId, after }: { runId: string; after?: number },
  options: WatchOptions,
): Promise<void> {
  const signal = interruption();
  const render = options.json ? printJson : createRenderer();
  using prompter = options.json ? undefined : createPrompter(client);
  let end: EndEvent | undefined;
  try {
    for await (const event of client.runs.events(runId, { after, signal })) {
      if (options.detach) return options.json ? printJson(event) : announce(runId);
      render(event);
      prompter?.see(event);
      if (isEndEvent(event)) end = event;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
    report(`\nThe run goes on. Follow it with \`perdure attach ${runId}\`, or end it with \`perdure stop ${runId}\`.`);
  }
  if (end?.type !== 'run.completed') process.exitCode = EXIT.failed;
  if (end && !options.json) await suggestNextSteps(client, end);
}

function announce(runId: string): void {
  print(runId);
  report(`Follow it with \`perdure attach ${runId}\`.`);
}

async function suggestNextSteps(client: Client, { type, runId, conversationId }: EndEvent): Promise<void> {
  if (type !== 'run.completed') return report(`To go on from its last step: perdure resume ${runId}`);
  const { changes } = await client.runs.changes(runId);
  const made = changes.filter(
    ({ change, kind, path }) => change !== 'removed' && kind === 'file' && !/(^|\/)\./.test(path),
  );
  report('');
  for (const { path } of made.slice(0, FILES_LISTED)) {
    report(`Fetch:    perdure files get ${shellWord(printable(path))} --conversation ${conversationId}`);
  }
  if (made.length > FILES_LISTED) report(`          and ${made.length - FILES_LISTED} more: perdure changes ${runId}`);
  report(`Continue: perdure run "…" --conversation ${conversationId}`);
}

function shellWord(word: string): string {
  return /^\w[\w./-]*$/.test(word) ? word : `'./${word.replaceAll("'", `'\\''`)}'`;
}
