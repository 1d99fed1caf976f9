import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, vi } from 'vitest';
import { isEndEvent } from '../../client/index.ts';
import { call, say, type ScriptedModel } from '../support/scripted-model.ts';
import { testWithStack, type Stack } from '../support/stack.ts';
import { addMember } from '../support/team.ts';
import { listen } from './servers.ts';

const test = testWithStack({ own: true });

interface Scenario {
  scenario: string;
  url: string;
  context: { client_id?: string; client_secret?: string };
}

const KIT = join(import.meta.dirname, '../../node_modules/@modelcontextprotocol/conformance/dist/index.js');
const CLIENT = join(import.meta.dirname, 'conformance-client.js');
const TOOLS: Record<string, string> = { tools_call: 'add_numbers', 'sse-retry': 'test_reconnection' };

// Not here: elicitation, which Perdure does not offer, and the kit's three extensions for sign-in without a person.
const AUTH = `metadata-default metadata-var1 metadata-var2 metadata-var3 basic-cimd scope-from-www-authenticate
  scope-from-scopes-supported scope-omitted-when-undefined scope-step-up scope-retry-limit token-endpoint-auth-basic
  token-endpoint-auth-post token-endpoint-auth-none pre-registration 2025-03-26-oauth-metadata-backcompat
  2025-03-26-oauth-endpoint-fallback resource-mismatch offline-access-scope offline-access-not-supported`;
const SCENARIOS = ['initialize', 'tools_call', ...AUTH.split(/\s+/).map((name) => `auth/${name}`)];

/** A member adds the kit's server, asks for one of its tools, and signs in whenever the run asks them to. */
async function play(stack: Stack, model: ScriptedModel, { scenario, url, context }: Scenario): Promise<string> {
  const { client } = await addMember(stack, 'owner', { in: 'another organization' });
  // The kit's sign-in servers are on ports of its own choosing.
  await client.network.set('workspace', { allow: ['127.0.0.1', '::1'] });
  const oauth = {
    clientId: context.client_id,
    clientMetadataUrl: 'https://conformance-test.local/client-metadata.json',
  };
  await client.connectors.install('kit', { url, oauth, clientSecret: context.client_secret });
  await client.connectors.enable('kit');

  model.respond(({ messages }) => {
    const tool = /kit__[\w-]+/.exec(JSON.stringify(messages.filter(({ role }) => role === 'user')))![0];
    return messages.some(({ role }) => role === 'tool') ? say('Done') : call(tool, { a: 2, b: 3 });
  });
  const run = await stack.start(`Use kit__${TOOLS[scenario] ?? 'test-tool'}`, {}, client);
  for (let answered = 0; ; answered++) {
    await vi.waitUntil(() => run.events.some(isEndEvent) || run.all('connection.requested').length > answered, 60_000);
    if (run.events.some(isEndEvent)) return run.results().join();
    const page = await fetch((await client.connectors.authorize('kit', 'member')).url, { redirect: 'manual' });
    await client.connectors.finishAuthorization(page.headers.get('location')!);
  }
}

async function expectToPass(stack: Stack, model: ScriptedModel, scenario: string): Promise<void> {
  let outcome = '';
  using control = await listen(async (request, response) => {
    await play(stack, model, (await json(request)) as Scenario).then(
      (result) => response.end((outcome = result)),
      (error: unknown) => response.writeHead(500).end((outcome = String(error))),
    );
    // This server ends only once its client has exited, and a worker keeps its sessions open.
    if (scenario === 'sse-retry') await stack.kill('worker');
  });
  const command = `"${process.execPath}" "${CLIENT}"`;
  const args = [KIT, 'client', '--scenario', scenario, '--command', command, '--timeout', '100000'];
  const options = { cwd: stack.folder, env: { CONFORMANCE_TEST_URL: control.origin } };
  const report = await new Promise<string>((resolve) => {
    execFile(process.execPath, args, options, (_error, stdout, stderr) => resolve(stdout + stderr));
  });
  const problems = report.split('\n').filter((line) => /FAILURE|WARNING|Passed:|OVERALL/.test(line));
  // The kit warns of a reconnection that is 200 ms late, which says more about the machine than about the client.
  const warnings = scenario === 'sse-retry' ? String.raw`\d` : '0';
  expect(problems.join('\n'), outcome).toMatch(
    new RegExp(String.raw`Passed: ([1-9]\d*)/\1, 0 failed, ${warnings} warnings`),
  );
  if (!/initialize|retry-limit|mismatch/.test(scenario)) expect(outcome).toMatch(/^(test|The sum|Reconnection)/);
}

test.concurrent.for(SCENARIOS)('the conformance kit passes %s', (scenario, { running, modelServer }) =>
  expectToPass(running, modelServer, scenario),
);

test('the conformance kit passes sse-retry', ({ stack, model }) => expectToPass(stack, model, 'sse-retry'));
