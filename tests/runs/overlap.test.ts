import { pino } from 'pino';
import { expect, onTestFinished } from 'vitest';
import { createTools } from '../../activities/tools.ts';
import type { Agent } from '../../core/agent/agent.ts';
import { callModel } from '../../core/agent/model-step/call-model.ts';
import { compact } from '../../core/agent/model-step/compaction.ts';
import { tellManualChanges } from '../../core/agent/model-step/manual-changes.ts';
import type { Step } from '../../core/agent/model-step/step.ts';
import { createSetups } from '../../core/agent/setup/setup.ts';
import { createConnectors } from '../../core/connectors/in-runs.ts';
import { createGateway } from '../../core/models/gateway.ts';
import { createModel } from '../../core/models/index.ts';
import { loadConfig } from '../../core/platform/config.ts';
import { openServices } from '../../core/platform/services.ts';
import { createTranscripts } from '../../core/runs/transcript.ts';
import type { SandboxHost } from '../../core/sandboxes/host.ts';
import { gate } from '../support/gates.ts';
import { bash, fail, hold, say, type ScriptedModel } from '../support/scripted-model.ts';
import { testWithStack, type Stack } from '../support/stack.ts';

const test = testWithStack({ own: true });

// A worker that is cut off from Temporal goes on with a step while another attempts it too. This process is that worker.

const attempt = { number: 2, signal: new AbortController().signal };

function secondWorker(stack: Stack, model: ScriptedModel): Agent {
  const config = loadConfig({ ...stack.connections, OPENAI_BASE_URL: model.url, PERDURE_MODEL: 'scripted' });
  const log = pino({ level: 'silent' });
  const services = openServices(config, log, ['perdure_stops']);
  onTestFinished(async () => services[Symbol.asyncDispose]());
  const sandboxes = { slot: () => ({ use: async () => {} }) } as unknown as SandboxHost;
  return {
    ...services,
    sandboxes,
    setups: createSetups(
      services.db,
      createTools({ ...services, sandboxes, embedder: undefined }),
      createConnectors(services, sandboxes),
    ),
    models: createGateway(services, createModel(config, log)),
    transcripts: createTranscripts(services.db),
  } as unknown as Agent;
}

/** A run whose first reply is under way. `overtake` has it stored, and its command stays open until `finish`. */
async function startRace(stack: Stack, model: ScriptedModel) {
  const pause = gate(crypto.randomUUID());
  const first = hold('Working', bash(`touch notes.txt; ${pause.wait}`));
  model.respond(() => first);
  const run = await stack.start('go');
  await first.reached;
  return {
    run,
    ref: { runId: run.runId, execution: 0, step: 1 },
    overtake: async () => {
      first.release();
      await pause.reached(run);
    },
    finish: async () => {
      model.respond(() => say('done'));
      await pause.open(stack, run);
      await run.until('run.completed');
    },
  };
}

test('an attempt that is overtaken while it reads takes the stored reply', async ({ stack, model }) => {
  const { ref, overtake, finish } = await startRace(stack, model);
  const agent = secondWorker(stack, model);
  const transcripts = { read: (run) => overtake().then(() => agent.transcripts.read(run)) } as Agent['transcripts'];

  expect(await callModel({ ...agent, transcripts }, ref, attempt)).toMatchObject({ calls: [{ tool: 'bash' }] });
  expect(model.requests).toHaveLength(1);
  await finish();
});

test('a refusal that comes after the reply was stored does not fail the run', async ({ stack, model }) => {
  const { ref, overtake, finish } = await startRace(stack, model);
  model.respond(() => overtake().then(() => fail(400, 'Refused')));

  expect(await callModel(secondWorker(stack, model), ref, attempt)).toMatchObject({ calls: [{ tool: 'bash' }] });
  await finish();
});

test('a late attempt puts no summary and no notice between a call and its result', async ({ stack, model }) => {
  const { run, ref, overtake, finish } = await startRace(stack, model);
  await overtake();
  await stack.client.agent.compact(run.conversationId);
  const { sandboxId } = await stack.client.conversations.get(run.conversationId);
  await stack.client.files.saveText(sandboxId, {
    ...(await stack.client.files.readText(sandboxId, 'notes.txt')),
    text: 'by hand',
  });

  await tellManualChanges(secondWorker(stack, model), { ref, due: { manualChanges: true } } as Step);
  await compact(secondWorker(stack, model), ref, attempt);
  await finish();
  const order = run.events.flatMap((event) => ('message' in event ? event.message.role : []));
  expect(order.slice(order.indexOf('assistant'))).toEqual(['assistant', 'tool', 'note', 'note', 'assistant']);
});
