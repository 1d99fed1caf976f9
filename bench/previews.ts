import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent, get, type IncomingMessage, type RequestOptions } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../client/index.ts';
import { ensureTools } from '../core/sandboxes/backends/tools.ts';
import { startCountingModel } from './counting-model.ts';
import { interleave, timed, type Figure, type Report } from './figures.ts';
import { scriptedSettings, startInstallation } from './installation.ts';

const ROUNDS = 500;
const PORT = 8000;
const SERVER = `const page = "x".repeat(20000); require("http").createServer((_, response) => response.end(page)).listen(process.argv[1], "127.0.0.1", function () { console.log("On", this.address().port) })`;

/** Types a key at a shell's prompt, and waits for its echo. */
type Keystroke = () => Promise<void>;

/** The same server and the same shell, once in a sandbox and once directly on this machine. */
export async function benchPreviews(report: Report): Promise<Figure[]> {
  await using cleanUp = new AsyncDisposableStack();
  const model = cleanUp.adopt(await startCountingModel(), (started) => started.close());
  const { client } = cleanUp.use(await startInstallation(scriptedSettings(model)));
  const { sandboxId } = await client.conversations.create({});

  report('Starting a server and a shell, in a sandbox and outside');
  const inSandbox = await openSandboxShell(client, sandboxId, cleanUp);
  const outside = await openLocalShell(cleanUp);
  const local = cleanUp.adopt(spawn(process.execPath, ['-e', SERVER, '0']), (child) => void child.kill());
  const localPort = /\d+/.exec(String((await once(local.stdout, 'data'))[0]))?.[0];
  const agent = cleanUp.adopt(new Agent({ keepAlive: true }), (open) => open.destroy());
  const link = new URL((await client.previews.open((await client.previews.add(sandboxId, { port: PORT })).id)).url);
  const gateway = { agent, port: link.port, headers: { host: link.host } };
  const entered = await ask({ ...gateway, path: link.pathname + link.search }, 303);
  const headers = { ...gateway.headers, cookie: entered.headers['set-cookie']?.[0]?.split(';')[0] ?? '' };

  const contenders = {
    preview: () => timed(() => ask({ ...gateway, headers })),
    direct: () => timed(() => ask({ agent, port: localPort })),
    terminal: () => timed(inSandbox),
    local: () => timed(outside),
  };
  report(`Measuring ${ROUNDS} requests and keystrokes each way`);
  await interleave(ROUNDS / 5, contenders);
  const took = await interleave(ROUNDS, contenders);
  return [
    { name: 'A request for 20 kB through a preview', unit: 'ms', ours: took.preview, reference: took.direct },
    { name: 'What the preview adds', unit: 'ms', ours: took.preview - took.direct, limit: 15 },
    { name: "From a terminal's keystroke to its echo", unit: 'ms', ours: took.terminal, reference: took.local },
    { name: 'What the terminal adds', unit: 'ms', ours: took.terminal - took.local, limit: 15 },
  ];
}

async function ask(options: RequestOptions, status = 200): Promise<IncomingMessage> {
  const [response] = (await once(get({ host: '127.0.0.1', ...options }), 'response')) as [IncomingMessage];
  const body = await buffer(response);
  if (response.statusCode !== status) throw new Error(`The answer was ${response.statusCode}: ${body.toString()}`);
  return response;
}

/** It also starts the sandbox's server. */
async function openSandboxShell(client: Client, sandboxId: string, cleanUp: AsyncDisposableStack): Promise<Keystroke> {
  let [output, echoed] = ['', Promise.withResolvers<void>()];
  const shell = client.terminals.attach((await client.terminals.open(sandboxId)).id, {
    onOutput(bytes) {
      output += Buffer.from(bytes).toString();
      echoed.resolve();
    },
  });
  cleanUp.defer(() => shell.detach());
  shell.write(`node -e '${SERVER}' ${PORT} &\r`);
  while (!/On \S*8000/.test(output)) await sleep(50);
  const keys = alternatingKeys();
  return () => {
    echoed = Promise.withResolvers();
    shell.write(keys());
    return echoed.promise;
  };
}

async function openLocalShell(cleanUp: AsyncDisposableStack): Promise<Keystroke> {
  const script = 'import pty; pty.spawn(["/bin/bash", "--norc"])';
  const python = join(await ensureTools(() => {}), 'bin/python3');
  const shell = cleanUp.adopt(
    spawn(python, ['-c', script], { env: { TERM: 'xterm', HISTFILE: '' } }),
    (child) => void child.kill(),
  );
  await once(shell.stdout.resume(), 'data');
  await sleep(200);
  const keys = alternatingKeys();
  return async () => {
    shell.stdin.write(keys());
    await once(shell.stdout, 'data');
  };
}

/** A letter and a backspace in turn, so that the line never wraps. */
function alternatingKeys(): () => string {
  let count = 0;
  return () => (count++ % 2 === 0 ? 'x' : '\u007F');
}
