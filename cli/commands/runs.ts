import type { Client, EndEvent, Forked, ModelChoice, Run } from '../../client/index.ts';
import { parseExact } from '../../contracts/exact-json.ts';
import { messageOf } from '../../core/platform/errors.ts';
import { collect, type Cli } from '../command.ts';
import { connect } from '../connect.ts';
import { UsageError } from '../exit.ts';
import { checkReadable, readText, uploadFiles } from '../local-files.ts';
import { print, printJson, report } from '../output.ts';
import { confirmUndo, describeUndo } from '../undo.ts';
import { watchRun, type WatchOptions } from '../watch-run.ts';

interface RunOptions extends WatchOptions, ModelChoice {
  conversation?: string;
  file?: string[];
  queue?: boolean;
  role?: string;
  schema?: string;
}

const JSON_EVENTS = ['--json', 'print one event a line'] as const;
const DETACH = ['-d, --detach', 'print the first event and return'] as const;

export function addRunCommands(program: Cli): void {
  program
    .sub('run', 'Run a task and stream it, starting the services if they are down')
    .argument('<task>', 'what the agent should do')
    .option('-c, --conversation <id>', 'continue this conversation')
    .option('-f, --file <path>', 'put a file or folder in /workspace/uploads/ (repeatable)', collect)
    .option('--role <name>', 'start the conversation with this role as its lead')
    .option('--schema <path>', 'a JSON Schema file that the answer must fit')
    .option('--model <provider/model>', 'use this model in the conversation from now on')
    .choice('--effort <level>', 'how hard a reasoning model thinks', ['low', 'medium', 'high'])
    .option('--queue', 'if a run is active in the conversation, wait for it to end instead of joining it')
    .option(...DETACH)
    .option(...JSON_EVENTS)
    .action(run);

  program
    .sub('attach <run>', 'Replay a run and follow it to its end')
    .option(...JSON_EVENTS)
    .remote(async (client, runId: string, options: WatchOptions) => watchRun(client, { runId }, options));

  program.sub('stop <run>', 'Stop a run and its commands').result(stop, showEnd);

  program
    .sub('resume <run>', 'Continue a failed or stopped run from its last stored step')
    .option(...DETACH)
    .option(...JSON_EVENTS)
    .remote(resume);

  program
    .sub('retry <message>', 'Send one of your messages again, in place of it and all that followed')
    .argument('[task]', 'the edited text')
    .option('--undo-files', 'first undo what this conversation has changed in files since that message')
    .option('--dry-run', 'only list what --undo-files would undo and keep')
    .option('-y, --yes', 'undo without asking')
    .option(...DETACH)
    .option(...JSON_EVENTS)
    .action(retry);

  program
    .sub('fork <message>', 'Start a conversation from a message, with the files as they were then')
    .result(fork, ({ conversationId }) => print(conversationId));

  program
    .sub('compact <conversation>', "Have the model's next call in a conversation start from a summary")
    .remote(async (client, conversationId: string) => {
      await client.agent.compact(conversationId);
      report('The conversation will be summarised before its next reply.');
    });

  program
    .sub('runs', 'List the latest runs')
    .option('-c, --conversation <id>', 'only those of this conversation')
    .table(listRuns, {
      RUN: ({ id }) => id,
      STATUS: describeStatus,
      STEPS: ({ steps }) => steps,
      CONVERSATION: ({ conversationId }) => conversationId,
      TITLE: ({ conversationTitle }) => conversationTitle,
    });
}

async function listRuns(client: Client, { conversation }: RunOptions): Promise<Run[]> {
  return (await client.runs.list({ conversationId: conversation })).items;
}

function describeStatus({ status, stopping, paused, waitingOn }: Run): string {
  if (status !== 'running') return status;
  if (stopping) return 'stopping';
  if (paused) return 'paused';
  return waitingOn ? `waiting (${waitingOn})` : status;
}

async function run(
  task: string,
  { conversation, file: paths = [], queue, role, schema, model, effort, ...options }: RunOptions,
): Promise<void> {
  if (!task.trim()) throw new UsageError('The task is empty. Say what the agent should do.');
  await checkReadable(paths);
  const resultSchema = schema ? await readSchema(schema) : undefined;
  const client = await connect();
  const uploadIds = await uploadFiles(client, paths);
  const delivery = queue ? 'queue' : 'steer';
  const started = await client.runs.start({
    task,
    conversationId: conversation,
    uploadIds,
    delivery,
    role,
    resultSchema,
    model,
    effort,
    trigger: 'cli',
  });
  await watchRun(client, started, options);
}

async function readSchema(path: string): Promise<Record<string, unknown>> {
  const text = await readText(path);
  try {
    return parseExact(text) as Record<string, unknown>;
  } catch (error) {
    throw new UsageError(`${path} is not JSON: ${messageOf(error)}`);
  }
}

/** Returns once the run has ended, so that whatever comes next finds its commands gone. */
async function stop(client: Client, runId: string): Promise<EndEvent> {
  await client.runs.stop(runId);
  return client.runs.result(runId);
}

function showEnd({ type }: EndEvent): void {
  report(type === 'run.stopped' ? 'Stopped.' : `The run had already ${type.replace('run.', '')}.`);
}

async function fork(client: Client, messageId: string): Promise<Forked> {
  const forked = await client.conversations.fork(messageId);
  if (!forked.exactFiles)
    report('The files of that moment are no longer kept or precede a hand-over, so the fork has earlier ones or none.');
  return forked;
}

async function resume(client: Client, runId: string, options: WatchOptions): Promise<void> {
  const { conversationId, endedAt } = await client.runs.get(runId);
  const after = endedAt ? (await client.conversations.get(conversationId)).lastSeq : 0;
  await client.runs.resume(runId);
  await watchRun(client, { runId, after }, options);
}

async function retry(
  messageId: string,
  task: string | undefined,
  options: WatchOptions & { undoFiles?: boolean; dryRun?: boolean; yes?: boolean },
): Promise<void> {
  const { undoFiles, dryRun, yes, json } = options;
  if (dryRun && !undoFiles) throw new UsageError('--dry-run lists what --undo-files would do. Give both.');
  const client = await connect();
  const plan = undoFiles && (await client.runs.previewUndo(messageId));
  if (plan && dryRun) return json ? printJson(plan) : print(describeUndo(plan));
  if (plan && !(await confirmUndo(plan, yes))) return report('Nothing was changed.');
  await watchRun(client, await client.runs.retry(messageId, { task, undoFiles, trigger: 'cli' }), options);
}
