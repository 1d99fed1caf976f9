import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { sql } from 'kysely';
import { afterAll, describe, expect, onTestFinished } from 'vitest';
import { applyRetention } from '../../core/actions/retention.ts';
import { traceIdOf } from '../../core/monitoring/traces.ts';
import { loadConfig } from '../../core/platform/config.ts';
import { secondsFromNow } from '../../core/platform/database.ts';
import { openObjectStore } from '../../core/platform/objects.ts';
import { cast, delegate } from '../agent/support.ts';
import { enterPreview, openShell } from '../support/computer.ts';
import { expectNoGapOrRepeat } from '../support/gates.ts';
import { bash, call, fail, hold, say } from '../support/scripted-model.ts';
import { testWithStack, type Stack } from '../support/stack.ts';
import { addMember, localOwner } from '../support/team.ts';

const exported: Buffer[] = [];
const collector = createServer((incoming, response) => {
  void buffer(incoming).then((body) => {
    if (incoming.url === '/v1/traces' && incoming.headers['x-tenant'] === 'ours') exported.push(body);
    response.writeHead(200, { 'content-type': 'application/x-protobuf' }).end();
  });
});
await once(collector.listen(0, '127.0.0.1'), 'listening');
afterAll(() => collector.close().closeAllConnections());

const test = testWithStack({
  env: {
    PERDURE_DRAIN_SECONDS: '30',
    PERDURE_API_METRICS_PORT: '0',
    PERDURE_WORKER_METRICS_PORT: '0',
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${(collector.address() as AddressInfo).port}`,
    OTEL_EXPORTER_OTLP_HEADERS: 'x-tenant=ours',
  },
});

function probe(stack: Stack, name: 'api' | 'worker', path: string) {
  const port = [...stack.logs(name).matchAll(/"metricsPort":(\d+)/g)].at(-1)![1];
  return fetch(`http://127.0.0.1:${port}${path}`);
}
const metrics = async (stack: Stack, name: 'api' | 'worker') => (await probe(stack, name, '/metrics')).text();
const causeOf = async ({ client }: Stack, { runId }: { runId: string }) =>
  (await client.operations.overview()).stuckRuns.find(({ id }) => id === runId)?.cause;

describe('an operator', () => {
  test("pauses a workspace: its runs and their helpers stand still, another's do not, and each goes on once", async ({
    stack,
    model,
  }) => {
    const { workspaceId } = await localOwner(stack.db);
    const neighbour = await addMember(stack, 'owner', { in: 'another workspace' });
    const thinking = hold('Thinking', bash('echo ran >> once.log; cat once.log'));
    const requestsOf = cast(model, { lead: [delegate('helper'), bash('cat once.log')], helper: [thinking] });
    const lead = await stack.start('lead');
    const { helperRunId } = await lead.until('helper.started');
    await thinking.reached;

    expect(await stack.cli(['ops', 'pause', workspaceId])).toMatchObject({ exitCode: 0 });
    thinking.release();
    const later = await stack.start('later');
    expect(await later.until('run.paused')).toMatchObject({ reason: 'workspace' });
    await expect.poll(() => stack.client.runs.get(helperRunId)).toMatchObject({ paused: 'workspace', steps: 1 });
    await stack.run('elsewhere', {}, neighbour.client);
    expect(requestsOf('later')).toEqual([]);
    expect(await stack.db.selectFrom('sandboxChanges').selectAll().where('runId', '=', helperRunId).execute()).toEqual(
      [],
    );

    await stack.client.operations.setPause(workspaceId, false);
    await Promise.all([lead.until('run.completed'), later.until('run.completed')]);
    expect(lead.results().at(-1)).toBe('ran\n');
    expect(later.all('run.resumed')).toHaveLength(1);
    expectNoGapOrRepeat(later);
    const audited = await stack.client.audit.list({ action: 'workspace' });
    expect(audited.items.map(({ action }) => action)).toEqual(['workspace.unpaused', 'workspace.paused']);
  });

  test('sees why runs are stuck, without their words, and stops them by cause or by workspace', async ({
    stack,
    model,
  }) => {
    const stranger = await addMember(stack, 'owner', { in: 'another organization' });
    cast(model, {
      'confidential failing': [fail(429, 'Later', { 'retry-after': '50' })],
      'confidential asking': [call('ask_user', { question: 'Which?' })],
    });
    const failing = await stack.start('confidential failing', {}, stranger.client);
    const asking = await stack.start('confidential asking', {}, stranger.client);
    await Promise.all([failing.until('run.retrying'), asking.until('question.asked')]);
    expect([await causeOf(stack, failing), await causeOf(stack, asking)]).toEqual(['model', undefined]);
    const longAgo = { updatedAt: secondsFromNow(-2 * 86_400) };
    await stack.db.updateTable('conversations').set(longAgo).where('id', '=', asking.conversationId).execute();
    expect(await causeOf(stack, asking)).toBe('person');

    const { stdout } = await stack.cli(['ops']);
    expect(stdout).toMatch(new RegExp(`${failing.runId} .* model: The model's provider is failing`));
    expect(stdout).toMatch(/^worker .* alive /m);
    expect((await stack.cli(['ops', 'chores'])).stdout).toMatch(
      /^deliver webhooks +worker on \S+ +on changes +\d{4}-/m,
    );
    expect(JSON.stringify(await stack.client.operations.overview())).not.toContain('confidential');
    expect(await metrics(stack, 'api')).toContain('perdure_runs_stuck{cause="model"} 1');

    await expect(stack.client.operations.stopRuns({})).rejects.toThrow(/Name runIds, a workspaceId or a cause/);
    expect(await stack.client.operations.stopRuns({ cause: 'model' })).toEqual({ runIds: [failing.runId] });
    await failing.until('run.stopped');
    const stopped = await stack.cli(['ops', 'stop', '--workspace', stranger.workspaceId, '--json']);
    expect(JSON.parse(stopped.stdout)).toEqual({ runIds: [asking.runId] });
    await asking.until('run.stopped');
  });

  test('sees that Temporal is away, and which run it holds up', async ({ stack, model }) => {
    model.replies(say('done'));
    stack.freeze('temporal');
    const run = await stack.start('go');
    try {
      await stack.db
        .updateTable('outbox')
        .set({ createdAt: secondsFromNow(-60) })
        .execute();
      const { services, backlogs, stuckRuns } = await stack.client.operations.overview();
      expect(services.filter(({ problem }) => problem).map(({ name }) => name)).toEqual(['temporal']);
      expect(backlogs).toMatchObject({ tasks: null, outbox: { oldestSeconds: expect.toSatisfy((age) => age >= 60) } });
      expect(stuckRuns).toMatchObject([{ id: run.runId, cause: 'not_started' }]);
      const probes = [fetch(`${stack.url}/healthz`), fetch(`${stack.url}/readyz`), probe(stack, 'worker', '/readyz')];
      expect((await Promise.all(probes)).map(({ status }) => status)).toEqual([200, 503, 503]);
    } finally {
      stack.thaw('temporal');
    }
    await run.until('run.completed');
    await expect.poll(async () => (await fetch(`${stack.url}/readyz`)).status).toBe(200);
  });

  test('gets a log line, metrics and one trace for a run with its helper, and none quotes it', async ({
    stack,
    model,
  }) => {
    cast(model, {
      'confidential lead': [delegate('confidential helper')],
      'confidential helper': [bash('echo confidential')],
    });
    const { runId } = await stack.run('confidential lead');

    const traceId = Buffer.from(traceIdOf(runId), 'hex').toString('latin1');
    const sent = () => Buffer.concat(exported).toString('latin1');
    // The name of a span follows its trace's id, its own and its parent's.
    const spans = () =>
      sent()
        .split(traceId)
        .slice(1)
        .map((span) => /(chat|execute_tool|invoke_agent) [a-z]+/.exec(span)![0]);
    await expect
      .poll(() =>
        spans()
          .filter((name) => !name.startsWith('chat'))
          .sort(),
      )
      .toEqual(['execute_tool bash', 'execute_tool delegate', 'invoke_agent general', 'invoke_agent general']);
    expect(spans().filter((name) => name === 'chat scripted').length).toBeGreaterThanOrEqual(4);
    expect(sent()).toContain('gen_ai.usage.input_tokens');

    const [worker, api] = [await metrics(stack, 'worker'), await metrics(stack, 'api')];
    expect(worker).toMatch(/^perdure_tool_call_seconds_count\{tool="bash",outcome="ok"\} [1-9]/m);
    expect(worker).toMatch(/^perdure_model_tokens_total\{provider="default",model="scripted",type="input"\} [1-9]/m);
    expect(worker).toMatch(/^perdure_run_seconds_count\{agent="helper",status="completed"\} [1-9]/m);
    expect(api).toMatch(
      /^perdure_http_request_seconds_count\{method="POST",route="\/api\/v1\/runs",status="2\d\d"\} [1-9]/m,
    );
    expect(api).toContain('perdure_processes{kind="worker"} 1');
    expect(stack.logs('worker')).toMatch(new RegExp(`"status":"completed".*"runId":"${runId}".*A run ended`));
    expect(sent() + worker + api + stack.logs('api', 'worker')).not.toContain('confidential');
  });
});

describe('a graceful stop', () => {
  test('of a worker lets a model call finish, so that it is not made again', async ({ stack, model }) => {
    const slow = hold('Half', ' and half');
    model.replies(slow);
    const run = await stack.start('go');
    await slow.reached;
    const { worker } = stack.pids();
    process.kill(worker!, 'SIGTERM');
    await expect.poll(() => stack.logs('worker')).toContain('Draining');
    slow.release();
    expect(await run.until('run.completed')).toMatchObject({ text: 'Half and half' });
    expect(model.requests).toHaveLength(1);
    await expect.poll(() => stack.pids().worker).not.toBe(worker);
  });

  test('of an API finishes an upload under way, turns new requests away, and does not wait for streams', async ({
    stack,
    model,
  }) => {
    model.replies(call('ask_user', { question: 'Which?' }));
    await (await stack.start('go')).until('question.asked');
    const headers = { authorization: `Bearer ${stack.token}`, 'content-type': 'application/octet-stream' };
    const upload = request(`${stack.url}/api/v1/uploads?name=slow.txt`, { method: 'POST', headers });
    onTestFinished(() => void upload.destroy());
    upload.write('first ');
    const begun = stack.db.selectFrom('uploads').select('id').where('name', '=', 'slow.txt');
    await expect.poll(() => begun.execute()).toHaveLength(1);

    const { api } = stack.pids();
    process.kill(api!, 'SIGTERM');
    await expect.poll(async () => (await fetch(`${stack.url}/healthz`)).status).toBe(503);
    const [response] = await once(upload.end('second'), 'response');
    expect(JSON.parse((await buffer(response)).toString())).toMatchObject({ name: 'slow.txt', bytes: 12 });
    await expect.poll(() => stack.pids().api, { timeout: 20_000 }).not.toBe(api);
    await expect.poll(() => stack.logs('supervisor')).toContain('api exited with status 0');
  });
});

describe("a workspace's data", () => {
  test('conversations go after their idle days, but for one whose run is waiting', async ({ stack, model }) => {
    const { client, workspaceId } = await addMember(stack, 'owner', { in: 'another workspace' });
    cast(model, { waiting: [call('ask_user', { question: 'Which?' })] });
    const [old, fresh, foreign] = [
      await stack.run('old', {}, client),
      await stack.run('fresh', {}, client),
      await stack.run('foreign'),
    ];
    const waiting = await stack.start('waiting', {}, client);
    await waiting.until('question.asked');
    const ids = [old, waiting, foreign].map(({ conversationId }) => conversationId);
    // A title that came later would count as activity.
    await expect
      .poll(() => client.conversations.get(old.conversationId))
      .toMatchObject({ title: 'A scripted side answer' });
    await stack.db
      .updateTable('conversations')
      .set({ updatedAt: secondsFromNow(-31 * 86_400) })
      .where('id', 'in', ids)
      .execute();

    await expect(client.workspaces.apply({ retention: { conversationDays: 0 } })).rejects.toThrow(/conversationDays/);
    await client.workspaces.apply({ retention: { conversationDays: 30 } });
    await applyRetention(stack.db);
    const left = stack.db.selectFrom('conversations').select('id').where('workspaceId', '=', workspaceId).orderBy('id');
    await expect.poll(() => left.execute()).toEqual([{ id: fresh.conversationId }, { id: waiting.conversationId }]);
    expect(await stack.client.conversations.get(foreign.conversationId)).toBeDefined();
  });

  test('deleting it stops its commands, and leaves no row, object or account of it but what was spent', async ({
    stack,
    model,
  }) => {
    const objects = openObjectStore(loadConfig(stack.connections));
    const keys = async () => (await Array.fromAsync(objects.list(''))).map(({ key }) => key);
    cast(model, {
      kept: [bash('echo kept > kept.txt')],
      filed: [bash('echo gone > gone.txt')],
      busy: [bash('sleep 600')],
    });
    const kept = await stack.run('kept');
    const before = await keys();

    const { client, key, workspaceId, userId } = await addMember(stack, 'owner', { in: 'another organization' });
    await client.files.upload('unused.txt', new Blob(['x']));
    await client.secrets.set('workspace', 'TOKEN', { value: 'a-long-enough-value', hosts: ['api.example.com'] });
    await client.memory.add({ text: 'We ship on Fridays', scope: 'workspace' });
    await client.workspaces.apply({ budget: { runTokens: 1_000_000 } });
    const { sandboxId } = await client.conversations.get((await stack.run('filed', {}, client)).conversationId);
    await client.files.saveText(sandboxId, { path: 'by-hand.txt', text: 'x', version: null });
    const { shell, enter } = await openShell(client, sandboxId);
    await enter('touch typed.txt; echo $((6 * 7))th', '42th');
    const preview = await enterPreview(client, (await client.previews.add(sandboxId, { port: 3000 })).id);
    await (await stack.start('busy', {}, client)).until('tool.started');
    const { name, organizationId } = (await client.account.me()).workspace;
    const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/octet-stream' };
    const upload = request(`${stack.url}/api/v1/uploads?name=late.txt`, { method: 'POST', headers });
    upload.write('first ');
    const begun = stack.db.selectFrom('uploads').select('id').where('name', '=', 'late.txt');
    await expect.poll(() => begun.execute()).toHaveLength(1);

    await expect(client.workspaces.delete('Another')).rejects.toThrow(`give its name: ${name}`);
    await expect(stack.client.workspaces.delete((await stack.client.account.me()).workspace.name)).rejects.toThrow(
      /command line/,
    );
    await client.workspaces.delete(name);
    await expect(client.account.me()).rejects.toMatchObject({ status: 401 });
    expect((await preview.ask('/')).status).toBe(401);
    // The worker's kill may come first.
    expect(['unauthenticated', 137]).toContain(await shell.ended.catch((error) => error.code));

    await expect
      .poll(() => tablesNaming(stack, [workspaceId, organizationId, userId]), { timeout: 60_000 })
      .toEqual(['spending', 'usage_days', 'usage_records']);
    expect((await once(upload.end('second'), 'response'))[0].resume().statusCode).toBe(409);
    expect(await keys()).toEqual(before);
    expect(await stack.readFile(kept, 'kept.txt')).toBe('kept\n');
  });
});

async function tablesNaming({ db }: Stack, ids: string[]): Promise<string[]> {
  const { rows } = await sql<{
    name: string;
  }>`select tablename as name from pg_tables where schemaname = 'public' order by 1`.execute(db);
  const naming = [];
  for (const { name } of rows) {
    const found = await sql`select 1 from ${sql.table(name)} one where one::text ~ ${ids.join('|')} limit 1`.execute(
      db,
    );
    if (found.rows.length > 0) naming.push(name);
  }
  return naming;
}
