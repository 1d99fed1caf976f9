import { text } from 'node:stream/consumers';
import type { z } from 'zod';
import type { GitHostKind } from '../../../contracts/git.ts';
import { Refusal } from '../../platform/errors.ts';
import { storable, truncate } from '../../platform/text.ts';
import { createRedactor } from '../../secrets/redactor.ts';
import { bodyOf, jsonIn, request, type Egress } from '../../web/request.ts';
import { disarm } from '../../web/untrusted.ts';
import { gitea } from './gitea.ts';
import { github } from './github.ts';
import { gitlab } from './gitlab.ts';
import type { GitHost, HostApi } from './host.ts';

export const HOSTS: Record<GitHostKind, GitHost> = { github, gitlab, gitea };

interface Credentials {
  kind: GitHostKind;
  url: string;
  token: string;
}

const REPLY_BYTES = 8 * 2 ** 20;

export function openHostApi(egress: Egress, credentials: Credentials): HostApi {
  const { kind, url, token } = credentials;
  const root = HOSTS[kind].apiRoot(new URL(url));
  const headers = { accept: 'application/json', authorization: `Bearer ${token}`, 'content-type': 'application/json' };

  function send<Reply>(path: string, schema: z.ZodType<Reply>, init: RequestInit): Promise<Reply> {
    return request(egress, new Request(root + path, { ...init, headers }), async (response) => {
      const body = jsonIn(await text(bodyOf(response, REPLY_BYTES)));
      if (!response.ok) throw new Refusal('invalid', explain(credentials, response.status, body));
      const reply = schema.safeParse(body);
      if (reply.success) return reply.data;
      throw new Refusal(
        'invalid',
        `${url} does not answer as ${HOSTS[kind].product} does. Check its address and kind.`,
      );
    });
  }
  return {
    get: (path, schema, query) => send(query ? `${path}?${new URLSearchParams(query).toString()}` : path, schema, {}),
    post: (path, schema, json) => send(path, schema, { method: 'POST', body: JSON.stringify(json) }),
  };
}

function explain({ kind, url, token }: Credentials, status: number, body: unknown): string {
  const { host } = new URL(url);
  if (status === 401)
    return `${host} refused the token (401): it is wrong, has expired or was revoked. Connect the host with a new one, under Settings > Git.`;
  const complaint = createRedactor([token], []).text(complaintsIn(body).join('; '));
  const said = `${host} answered ${status}${complaint && `: ${disarm(storable(truncate(complaint, 500)))}`}`.replace(
    /\.$/,
    '',
  );
  if (status === 403) return `${said}. The token may lack a right: it needs ${HOSTS[kind].rights}.`;
  if (status === 404) return `${said}. Check the address and the names, and that the account may see them.`;
  return `${said}.`;
}

/** Each kind nests its messages in its own way. GitHub may give only a field and a code. */
function complaintsIn(body: unknown): string[] {
  if (typeof body === 'string') return body ? [body] : [];
  if (Array.isArray(body)) return body.flatMap(complaintsIn);
  if (typeof body !== 'object' || body === null) return [];
  const { message, errors, error, field, code } = body as Record<string, unknown>;
  if (!message && typeof field === 'string' && typeof code === 'string') return [`${field} is ${code}`];
  const known = [message, errors, error].filter(Boolean);
  if (known.length > 0) return complaintsIn(known);
  return Object.entries(body).flatMap(([name, faults]) => complaintsIn(faults).map((fault) => `${name} ${fault}`));
}
