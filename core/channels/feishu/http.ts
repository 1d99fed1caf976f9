import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { defaultHttpInstance, type HttpInstance, type HttpRequestOptions } from '@larksuiteoapi/node-sdk';
import { z } from 'zod';
import { rootCause } from '../../models/http.ts';
import { truncate } from '../../platform/text.ts';
import { PlatformError, type AdapterSettings, type FailureKind } from '../adapter.ts';

const TIMEOUT_MS = 120_000;
const STALE_TOKEN = [99991663, 99991664, 99991665];
const KINDS: [FailureKind, number[]][] = [
  // Over the app's rate or the chat's, the same message still being sent, and faults of Feishu's own.
  ['busy', [99991400, 230020, 230049, 1, 1000040343, 1000040350, ...STALE_TOKEN]],
  ['account', [10003, 10014, 10015, 514, 403]],
  // Too long, held back by a content filter, a card that cannot be built, and a file that is too large or empty.
  ['content', [230025, 230022, 230028, 230099, 234006, 234010]],
  // Recalled, older than 14 days, and deleted.
  ['missing', [230011, 230031, 230110]],
];

const Answer = z.object({ code: z.number(), msg: z.string().default('') });
const Failure = z.object({
  response: z.object({
    status: z.number(),
    data: z.unknown(),
    headers: z.object({ 'x-ogw-ratelimit-reset': z.coerce.number().optional() }),
  }),
});

const Upload = z.object({ file_type: z.string(), file_name: z.string(), file: z.instanceof(Buffer) });

/** The SDK would give the bytes no file name, and a form's reader then takes them for text. */
function toForm(data: unknown): FormData | undefined {
  const upload = Upload.safeParse(data).data;
  if (!upload) return undefined;
  const form = new FormData();
  form.set('file_type', upload.file_type);
  form.set('file_name', upload.file_name);
  form.set('file', new Blob([upload.file]), upload.file_name);
  return form;
}

export function createAgent({ url, dial }: AdapterSettings): HttpAgent {
  const secure = url.protocol === 'https:';
  const agent = new (secure ? HttpsAgent : HttpAgent)({ keepAlive: true });
  agent.createConnection = ({ host, port }, settle) => {
    dial(host ?? url.hostname, Number(port), secure).then(
      (socket) => settle?.(null, socket),
      (error: Error) => settle?.(error, undefined as never),
    );
    return undefined;
  };
  return agent;
}

/** The SDK's HTTP client, on our connections. It throws a `PlatformError` for any failure, also one inside a 200. */
export function createHttp(
  agent: HttpAgent,
  onFailure: (error: PlatformError, staleToken: boolean) => void,
): HttpInstance {
  async function request<Result>(options: HttpRequestOptions<unknown>): Promise<Result> {
    const wiring = { httpAgent: agent, httpsAgent: agent, proxy: false as const, maxRedirects: 0 };
    const data = toForm(options.data) ?? options.data;
    let result: unknown;
    try {
      result = await defaultHttpInstance.request({ timeout: TIMEOUT_MS, ...options, data, ...wiring });
    } catch (error) {
      const response = Failure.safeParse(error).data?.response;
      if (!response) return fail(new PlatformError('busy', `Feishu was not reached: ${rootCause(error)}`));
      const body = response.data instanceof Readable ? await json(response.data).catch(() => null) : response.data;
      return refuse(response.status, body, response.headers['x-ogw-ratelimit-reset']);
    }
    return Answer.safeParse(result).data?.code ? refuse(200, result) : (result as Result);
  }

  function refuse(status: number, body: unknown, retryAfter?: number): never {
    const { code = 0, msg = '' } = Answer.safeParse(body).data ?? {};
    const known = KINDS.find(([, codes]) => codes.includes(code))?.[0];
    const kind = known ?? (status >= 500 || status === 429 ? 'busy' : 'refused');
    const said = code ? `${code} (${truncate(msg, 300)})` : `HTTP ${status}`;
    const advice = kind === 'account' ? ' Check the App ID and the App Secret.' : '';
    return fail(new PlatformError(kind, `Feishu answered ${said}.${advice}`, retryAfter), STALE_TOKEN.includes(code));
  }

  function fail(error: PlatformError, staleToken = false): never {
    onFailure(error, staleToken);
    throw error;
  }

  const bare =
    (method: string) =>
    <Result>(url: string, options?: HttpRequestOptions<unknown>) =>
      request<Result>({ ...options, method, url });
  const withData =
    (method: string) =>
    <Result>(url: string, data?: unknown, options?: HttpRequestOptions<unknown>) =>
      request<Result>({ ...options, method, url, data });
  const reading = { get: bare('GET'), delete: bare('DELETE'), head: bare('HEAD'), options: bare('OPTIONS') };
  return { request, ...reading, post: withData('POST'), put: withData('PUT'), patch: withData('PATCH') };
}
