import { PassThrough, type Readable } from 'node:stream';
import {
  deserializeMessage,
  serializeMessage,
  type JSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import { attempt } from '../../../contracts/attempt.ts';
import type { ProgramRequest } from '../../../contracts/sandbox-protocol.ts';
import { Refusal } from '../../platform/errors.ts';
import type { Access } from '../access.ts';
import { packMessage } from './exact-messages.ts';
import type { StdioHost } from './link.ts';

const NEWLINE = 0x0a;
const MAX_LINE_BYTES = 10 * 2 ** 20;

/** stdio, to a program that runs in a sandbox for as long as this is open. */
export class SandboxTransport implements Transport {
  onclose: Transport['onclose'];
  onerror: Transport['onerror'];
  onmessage: Transport['onmessage'];
  /** The SDK knows a stdio transport by these two, and then takes silence at its probe for an older server. */
  readonly pid = null;
  readonly stderr = null;
  /** Why the program is gone, with the end of what it printed. */
  ending: unknown;

  readonly #input = new PassThrough();
  readonly #place: StdioHost;
  #output: Readable | undefined;

  constructor(access: Access, place: StdioHost) {
    this.#place = place;
    this.#input.write(`${JSON.stringify(describeProgram(access, place))}\n`);
  }

  async start(): Promise<void> {
    const output = await this.#place.connection.request({ method: 'POST', path: '/programs', body: this.#input });
    this.#output = output;
    void this.#read(output)
      .catch((error: unknown) => (this.ending = error))
      .finally(() => this.onclose?.());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#input.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.#output?.destroy();
  }

  async #read(output: AsyncIterable<Buffer>): Promise<void> {
    let [partial, bytes]: [Buffer[], number] = [[], 0];
    for await (let chunk of output) {
      for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE)) {
        const message = readMessage(Buffer.concat([...partial, chunk.subarray(0, end)]).toString());
        [partial, bytes, chunk] = [[], 0, chunk.subarray(end + 1)];
        if (message) this.onmessage?.(message);
      }
      partial.push(chunk);
      if ((bytes += chunk.length) > MAX_LINE_BYTES) throw new Refusal('invalid', 'Its answer is over 10 MB.');
    }
  }
}

function readMessage(line: string): JSONRPCMessage | undefined {
  // Many servers also print banners and logs there.
  return attempt(() => deserializeMessage(packMessage(line)));
}

function describeProgram({ name, settings }: Access, { environment }: StdioHost): ProgramRequest {
  const known: Record<string, string> = { HOME: '/workspace', workspaceFolder: '/workspace', ...environment };
  const fill = (text: string): string =>
    text.replaceAll(/\$\{(\w+)(?::-([^}]{0,2000}))?\}/g, (_reference, variable: string, fallback?: string) => {
      const value = Object.hasOwn(known, variable) ? known[variable] : fallback;
      if (value !== undefined) return value;
      const wayOut = `Add it with \`perdure secrets set ${variable} --host HOST\`.`;
      throw new Refusal('invalid', `${name} needs the secret ${variable}, which this sandbox lacks. ${wayOut}`);
    });
  const own = Object.entries(settings.env ?? {}).map(([variable, value]) => [variable, fill(value)] as const);
  return {
    command: fill(settings.command ?? ''),
    args: (settings.args ?? []).map(fill),
    environment: { ...environment, ...Object.fromEntries(own) },
  };
}
