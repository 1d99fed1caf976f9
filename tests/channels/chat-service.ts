import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { WebSocketServer, type WebSocket } from 'ws';
import type { SetChannelInput } from '../../client/index.ts';
import { authority } from '../support/authority.ts';

export interface ChatFile {
  name: string;
  content: Buffer;
}

/** A message of the bot's, as people see it. */
export interface Posted {
  id: string;
  chat: string;
  thread?: string;
  text: string;
  buttons: { label: string; value: unknown }[];
  file?: ChatFile;
  /** Each text that it has had. */
  versions: string[];
  deleted?: boolean;
}

export interface Person {
  account: string;
  /** Their direct chat with the bot. */
  chat: string;
}

export interface Saying {
  text?: string;
  /** A group chat. By default, the person's direct one. */
  chat?: string;
  thread?: string;
  /** In a group, true by default. */
  mention?: boolean;
  file?: ChatFile;
}

export interface Said {
  id: string;
  acknowledged: Promise<unknown>;
  /** Sends it again, as the platform does when it has missed an acknowledgement. */
  redeliver(): Promise<unknown>;
}

/** What a test does with either platform. */
export interface StandIn extends ChatService {
  settings: SetChannelInput;
  wrongCredentials: Record<string, string>;
  newPerson(): Person;
  newGroup(): string;
  say(from: Person, saying: Saying): Said;
  press(by: Person, message: Posted, label: string): Promise<unknown>;
}

/** For the next request that would post a message. */
export type Fault = 'rate limit' | 'server error' | 'content refused' | 'answer lost' | 'answer withheld';

export type ChatService = Awaited<ReturnType<typeof startChatService>>;

interface Protocol {
  answer(request: Request): Promise<Response>;
  /** Whether the address is one that was handed out. */
  admits(url: URL): boolean;
  greet(socket: WebSocket): void;
}

/** Both platforms send an event again if it is not acknowledged within this time. */
const ACKNOWLEDGE_MS = 3000;

/** What the two stand-ins share: a server, the bot's messages, and delivery that is repeated until acknowledged. */
export async function startChatService(protocol: Protocol) {
  const posted: Posted[] = [];
  const whispers: { account: string; text: string }[] = [];
  const faults: Fault[] = [];
  const unacknowledged = new Map<string, { send(socket: WebSocket): void; settle(): void; sentAt: number }>();
  const allowances = new Map<string, { left: number; at: number }>();
  const sockets = new WebSocketServer({ noServer: true });
  let turn = 0;

  const server = createServer(await authority.issue('127.0.0.1'), (incoming, outgoing) => {
    const serve = async () => {
      const { method } = incoming;
      const body = method === 'GET' ? undefined : await buffer(incoming);
      const headers = incoming.headers as Record<string, string>;
      const response = await protocol.answer(new Request(url + incoming.url, { method, headers, body }));
      outgoing.writeHead(response.status, Object.fromEntries(response.headers));
      outgoing.end(Buffer.from(await response.arrayBuffer()));
    };
    serve().catch(() => outgoing.destroy());
  });
  server.on('upgrade', (request, stream, head) => {
    if (!protocol.admits(new URL(url + request.url))) return void stream.destroy();
    sockets.handleUpgrade(request, stream, head, (socket) => {
      socket.on('error', () => {});
      protocol.greet(socket);
      sendDue();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const url = `https://${host}`;

  /** Each event goes to one of the open connections, in turn. */
  function sendDue(): void {
    const open = [...sockets.clients].filter(({ readyState, OPEN }) => readyState === OPEN);
    for (const delivery of open.length > 0 ? unacknowledged.values() : []) {
      if (Date.now() - delivery.sentAt < ACKNOWLEDGE_MS) continue;
      delivery.sentAt = Date.now();
      delivery.send(open[turn++ % open.length]!);
    }
  }
  const resending = setInterval(sendDue, 250);

  return {
    host,
    url,
    posted,
    whispers,
    faults,
    sockets: sockets.clients,
    deliver(id: string, send: (socket: WebSocket) => void): Promise<void> {
      return new Promise((settle) => {
        unacknowledged.set(id, { send, settle, sentAt: 0 });
        sendDue();
      });
    },
    acknowledge(id: string): void {
      unacknowledged.get(id)?.settle();
      unacknowledged.delete(id);
    },
    /** A token bucket. */
    isOverRate(key: string, perSecond: number, burst: number): boolean {
      const { left, at } = allowances.get(key) ?? { left: burst, at: Date.now() };
      const now = Math.min(burst, left + ((Date.now() - at) / 1000) * perSecond);
      allowances.set(key, { left: now < 1 ? now : now - 1, at: Date.now() });
      return now < 1;
    },
    /** For a message that has been posted all the same. */
    async spoil(fault: Fault | undefined): Promise<void> {
      if (fault === 'answer lost') throw new Error('The connection is cut.');
      if (fault === 'answer withheld') await new Promise(() => {});
    },
    [Symbol.dispose]() {
      clearInterval(resending);
      for (const socket of sockets.clients) socket.terminate();
      server.close();
      server.closeAllConnections();
    },
  };
}

export const countTables = (markdown: string) => markdown.match(/^\|?( *:?-+:? *\|)+/gm)?.length ?? 0;
