import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import type { Client } from '../../client/index.ts';

export const PATIENCE = { timeout: 60_000, interval: 25 };

/** Attaches to a terminal as a person would, until the test ends. */
export function sitAt(client: Client, id: string) {
  let output = '';
  let connections = 0;
  const decoder = new TextDecoder();
  const shell = client.terminals.attach(id, {
    onOutput: (bytes) => void (output += decoder.decode(bytes, { stream: true })),
    onConnection: (connected) => void (connections += Number(connected)),
  });
  shell.ended.catch(() => {});
  onTestFinished(() => shell.detach());
  const screen = () => stripVTControlCharacters(output).replaceAll('\r', '');
  const sees = (wanted: string | RegExp) => expect.poll(screen, PATIENCE).toMatch(wanted);
  return {
    id,
    shell,
    screen,
    sees,
    connections: () => connections,
    /** Types a command at the next prompt, and waits for what it prints. */
    enter: async (command: string, wanted?: string | RegExp) => {
      await sees(/\$ $/);
      output = '';
      shell.write(`${command}\r`);
      if (wanted) await sees(wanted);
    },
  };
}

export async function openShell(client: Client, sandboxId: string) {
  return sitAt(client, (await client.terminals.open(sandboxId, { columns: 200, rows: 40 })).id);
}

interface Asking {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
}

/** Asks for an address at a preview's origin. Unlike a browser, Node does not know names below `localhost`. */
export async function askPreview(address: string, asking: Asking = {}) {
  const response = await beginPreviewAnswer(address, asking);
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

/** The same, up to the answer's headers. */
export async function beginPreviewAnswer(address: string, { method, headers, body }: Asking): Promise<IncomingMessage> {
  const { host, port, pathname, search } = new URL(address);
  const sent = request({ host: '127.0.0.1', port, path: pathname + search, method, headers: { host, ...headers } });
  const [response] = (await once(sent.end(body), 'response')) as [IncomingMessage];
  return response;
}

/** Follows a link into a preview, and keeps the cookie as a browser would. */
export async function enterPreview(client: Client, previewId: string) {
  const { url } = await client.previews.open(previewId);
  const { origin, host, port } = new URL(url);
  const cookie = (await askPreview(url)).headers['set-cookie']![0]!.split(';')[0]!;
  return {
    url,
    origin,
    cookie,
    ask: (path: string, asking: Asking = {}) =>
      askPreview(origin + path, { ...asking, headers: { cookie, ...asking.headers } }),
    async socket(path = '/', from = origin) {
      const socket = new WebSocket(`ws://127.0.0.1:${port}${path}`, { origin: from, headers: { host, cookie } });
      onTestFinished(() => socket.terminate());
      await once(socket, 'open');
      return socket;
    },
  };
}

/** For `node -e`. It lets anyone read, tells what it was sent, and answers each short WebSocket message with `pong`. */
const ECHO_SERVER = `
let hangUps = 0;
const server = require("http").createServer(async (request, response) => {
  const { method, url, headers } = request;
  const wanted = new URL(url, "http://x").searchParams;
  if (wanted.has("hang-up")) return (hangUps++, request.socket.destroy());
  if (wanted.has("events")) return response.setHeader("content-type", "text/event-stream").flushHeaders();
  if (wanted.has("bytes")) return response.end("x".repeat(wanted.get("bytes")));
  if (wanted.has("script")) return response.setHeader("content-type", "text/javascript").end("");
  if (wanted.has("hang-ups")) return response.end(String(hangUps));
  if (wanted.has("page")) return response.setHeader("content-type", "text/html").end("<h1>Port " + process.argv[1] + "</h1>");
  const body = await require("stream/consumers").text(request);
  const open = { "access-control-allow-origin": headers.origin ?? "*", "access-control-allow-credentials": "true" };
  response.writeHead(200, { ...open, ...JSON.parse(wanted.get("headers") ?? "{}") });
  response.end(JSON.stringify({ method, url, headers, body }));
});
server.on("upgrade", ({ headers }, socket) => {
  const key = headers["sec-websocket-key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  const accept = require("crypto").createHash("sha1").update(key).digest("base64");
  socket.write(["HTTP/1.1 101 OK", "upgrade: websocket", "connection: upgrade", "sec-websocket-accept: " + accept, "", ""].join("\\r\\n"));
  socket.on("error", () => {}).on("end", () => socket.end());
  socket.on("data", () => socket.write(Buffer.from([0x81, 4, ...Buffer.from("pong")])));
});
server.listen(process.argv[1], process.argv[2]);`;

export function echoServer(port: number, host = '127.0.0.1'): string {
  return `node -e '${ECHO_SERVER}' ${port} ${host} > /dev/null 2>&1 & echo $! > /tmp/${port}.pid`;
}
