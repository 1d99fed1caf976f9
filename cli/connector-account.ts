import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, Connector, AccountScope } from '../client/index.ts';
import { report } from './output.ts';
import { readVariable, readWithoutEcho } from './secret-values.ts';

const PATIENCE_MS = 15 * 60_000;
const POLL_MS = 1000;

export async function findConnector(client: Client, name: string): Promise<Connector> {
  const connector = (await client.connectors.list()).find((candidate) => candidate.name === name);
  if (!connector) throw new Error(`There is no connector ${name} here. \`perdure connectors ls\` lists them.`);
  return connector;
}

export async function connectAccount(
  client: Client,
  name: string,
  options: { scope?: AccountScope; header?: string[] },
): Promise<void> {
  const { credentials, auth, headerNames } = await findConnector(client, name);
  const scope = options.scope ?? credentials ?? 'member';
  const usual = headerNames.length > 0 ? headerNames : ['authorization'];
  const wanted = options.header ?? (auth === 'headers' ? usual : undefined);
  if (wanted) await client.connectors.grant(name, scope, await readHeaders(wanted));
  else await signIn(client, name, scope);
  report(`Connected. \`perdure connectors test ${name}\` tries it.`);
}

async function readHeaders(wanted: string[]): Promise<Record<string, string>> {
  const headers: Record<string, string> = {};
  for (const [name = '', variable] of wanted.map((written) => written.split('='))) {
    headers[name] = variable ? readVariable(variable) : await readWithoutEcho(`Value of ${name}: `);
  }
  return headers;
}

/** The console finishes it if the person is signed in there. Otherwise they paste where the browser ended up. */
async function signIn(client: Client, name: string, scope: AccountScope): Promise<void> {
  const grantedAt = async (): Promise<string | undefined> =>
    (await findConnector(client, name)).grants.find((grant) => grant.scope === scope)?.createdAt;
  const before = await grantedAt();
  const { url } = await client.connectors.authorize(name, scope);
  report(
    `Sign in at:\n\n${url}\n\nIf the console then does not say that you are connected, paste the page's address here.`,
  );
  let pasted = '';
  using input = createInterface({ input: process.stdin });
  input.on('line', (line) => (pasted ||= line.trim()));
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(POLL_MS)) {
    if ((await grantedAt()) !== before) return;
    if (pasted) await client.connectors.finishAuthorization(pasted);
  }
  throw new Error('The sign-in was not finished within 15 minutes. Connect again.');
}
