import { globSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { testWithStack } from '../support/stack.ts';
import { CALLERS, INTRUDERS, OUTSIDERS, participants, type Caller } from './callers.ts';
import { buildWorld, CONVERSATION_SECRET, WORKSPACE_SECRET, type Expectation, type World } from './world.ts';

interface Route {
  method: string;
  path: string;
  isPublic: boolean;
}

const expectations: [string, Expectation][] = [];
for (const file of globSync(join(import.meta.dirname, 'routes/*.ts')).sort()) {
  expectations.push(...Object.entries<Expectation>((await import(file)).default));
}

const test = testWithStack({ own: true }).extend<{ $file: { world: World; routes: Map<string, Route> } }>({
  world: [async ({ running, modelServer }, use) => use(await buildWorld(running, modelServer)), { scope: 'file' }],
  routes: [async ({ running }, use) => use(await readRoutes(running.url)), { scope: 'file' }],
});

test('every route of the description has one expectation in tests/access/routes/', ({ routes }) => {
  const expected = expectations.map(([operationId]) => operationId);
  expect(
    [...routes.keys()].filter((id) => !expected.includes(id)),
    'routes with no expectation',
  ).toEqual([]);
  expect(expected.sort()).toEqual([...routes.keys()].sort());
});

test.for(expectations)('%s answers only those who may', async ([operationId, expectation], { world, routes }) => {
  const route = routes.get(operationId)!;
  expect(route.isPublic, 'public in the description').toBe(expectation.allows.includes('nobody'));
  const seen: Record<string, string> = {};
  const wanted: Record<string, string> = {};
  for (const caller of CALLERS) {
    const { status, text } = await ask(world, route, expectation, caller);
    const asExpected = expectation.status ? status === expectation.status : status < 300;
    const refused = caller === 'nobody' ? status === 401 : [401, 403, 404].includes(status);
    wanted[caller] = expectation.allows.includes(caller) ? 'allowed' : 'refused';
    const right = wanted[caller] === 'allowed' ? asExpected : refused;
    seen[caller] = right ? wanted[caller] : `${status} ${text.slice(0, 200)}`;
    const leaked = route.isPublic ? undefined : secretsKeptFrom(caller).find((secret) => text.includes(secret));
    if (leaked) seen[caller] = `was shown the ${leaked}`;
  }
  expect(seen).toEqual(wanted);
});

function secretsKeptFrom(caller: Caller): string[] {
  if (participants('viewer').includes(caller)) return [];
  const outside = ([...OUTSIDERS, ...INTRUDERS] as Caller[]).includes(caller);
  return outside ? [WORKSPACE_SECRET, CONVERSATION_SECRET] : [CONVERSATION_SECRET];
}

async function ask(world: World, { method, path }: Route, { request, allows }: Expectation, caller: Caller) {
  const { headers, member } = world.callers[caller];
  const as = member && allows.includes(caller) ? member : world.author;
  const { params = {}, query, body, headers: more } = (await request?.(world, as)) ?? {};
  const filled = path.replaceAll(
    /{(\w+)}/g,
    (_, name: string) => params[name] ?? expect.fail(`No ${name} for ${path}`),
  );
  const isJson = body !== undefined && !(body instanceof Blob);
  const response = await fetch(`${world.stack.url}${filled}?${new URLSearchParams(query).toString()}`, {
    method,
    redirect: 'manual',
    headers: { ...headers, ...more, ...(isJson && { 'content-type': 'application/json' }) },
    body: body instanceof Blob ? body : JSON.stringify(body),
  });
  const endless = response.headers.get('content-type')?.startsWith('text/event-stream');
  if (endless) await response.body?.cancel();
  return { status: response.status, text: endless ? '' : await response.text() };
}

async function readRoutes(url: string): Promise<Map<string, Route>> {
  type Operations = Record<string, { operationId?: string; security?: unknown[] }>;
  const { paths } = (await (await fetch(`${url}/api/v1/openapi.json`)).json()) as { paths: Record<string, Operations> };
  const routes = new Map<string, Route>();
  for (const [path, operations] of Object.entries(paths)) {
    for (const [method, { operationId = `${method} ${path}`, security }] of Object.entries(operations)) {
      if (routes.has(operationId)) throw new Error(`Two routes have the operation id ${operationId}.`);
      routes.set(operationId, { method: method.toUpperCase(), path, isPublic: security?.length === 0 });
    }
  }
  return routes;
}
