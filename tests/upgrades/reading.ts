import { createHash } from 'node:crypto';

/** Each list, and what is read for each of its items. */
const LISTS: Record<string, string[]> = {
  '/conversations': ['', '/history', '/artifacts', '/shares'],
  '/runs': ['/usage'],
  '/sandboxes': ['/previews', '/files', '/files/content?path=报告.csv', '/files/content?path=uploads/sales.csv'],
  '/memories': ['/versions'],
  '/knowledge': [''],
  '/topics': [''],
  '/skills': [],
  '/schedules': [],
  '/triggers': ['/history'],
  '/channels': [],
  '/model-providers': [],
  '/git-accounts': [],
  '/webhooks': [],
  '/members': [],
  '/keys': [],
  '/secrets': [],
  '/approvals': [],
  '/audit': [],
  '/persona/history': [],
  '/workspace-file': [],
  '/search?query=退款': [],
};

/** They tell of the place or the moment, not of what was stored. */
const PASSING = new Set([
  'url',
  'temporalUrl',
  'workflowUrl',
  'lastUsedAt',
  'state',
  'hostId',
  'paused',
  'waitingOn',
  'score',
  // A restore adds an event to the conversation of an open run.
  'lastSeq',
  'updatedAt',
]);

/** JSON without its passing fields, and the hash of anything else. Nothing for what is not there. */
export async function read(url: string, key: string, path: string): Promise<unknown> {
  const response = await fetch(`${url}/api/v1${path}`, { headers: { authorization: `Bearer ${key}` } });
  if (response.status === 404) return undefined;
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  if (!response.headers.get('content-type')?.includes('json')) {
    return createHash('sha256')
      .update(await response.bytes())
      .digest('hex');
  }
  return JSON.parse(await response.text(), (name, value) => (PASSING.has(name) ? undefined : value));
}

export async function readEverything(url: string, key: string): Promise<Record<string, unknown>> {
  const reads: Record<string, unknown> = {};
  for (const [list, details] of Object.entries(LISTS)) {
    const answer = (await read(url, key, list)) as { items?: { id: string }[] } | { id: string }[];
    // The built-in skills are each version's own.
    reads[list] =
      list === '/skills'
        ? (answer as object[]).filter((skill) => !JSON.stringify(skill).includes('"built-in"'))
        : answer;
    for (const { id } of Array.isArray(answer) ? answer : (answer.items ?? [])) {
      for (const detail of details) reads[`${list}/${id}${detail}`] = await read(url, key, `${list}/${id}${detail}`);
    }
  }
  return reads;
}

/** Where `now` lacks something of `then`. Objects may have gained fields, and lists items. */
export function losses(then: unknown, now: unknown, path: string): string[] {
  if (typeof then !== 'object' || typeof now !== 'object' || !then || !now) {
    return then === now ? [] : [`${path}: ${JSON.stringify(then)} became ${JSON.stringify(now)}`];
  }
  if (!Array.isArray(then) || !Array.isArray(now)) {
    return Object.entries(then).flatMap(([name, value]) => losses(value, Reflect.get(now, name), `${path}.${name}`));
  }
  return then.flatMap((item, index) => {
    const [closest] = now.map((one) => losses(item, one, `${path}[${index}]`)).sort((a, b) => a.length - b.length);
    return closest ?? [`${path}[${index}] is gone`];
  });
}
