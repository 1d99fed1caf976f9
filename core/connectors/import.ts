import { z } from 'zod';
import { ConnectorList, MAX_CONNECTOR_NAME, type ImportedConnector } from '../../contracts/connectors.ts';
import { isOutage, Refusal } from '../platform/errors.ts';
import { ExactNumber } from '../platform/exact-json.ts';
import type { Services } from '../platform/services.ts';
import { requireOrganizationAdmin, requireRole, type Actor } from '../tenancy/actor.ts';
import { findInstalled } from './installation.ts';
import { readServersBlock } from './servers-block.ts';
import { addToWorkspace } from './workspace-list.ts';

const Text = z.union([z.string(), z.number(), z.instanceof(ExactNumber), z.boolean()]).transform(String);

/** The spellings of Claude, Cursor, VS Code, Cline, Windsurf and Gemini. */
const Entry = z.looseObject({
  type: z.string().optional(),
  transport: z.string().optional(),
  url: z.string().optional(),
  serverUrl: z.string().optional(),
  httpUrl: z.string().optional(),
  headers: z.record(z.string(), Text).nullish(),
  command: z.string().nullish(),
  args: z.array(Text).nullish(),
  env: z.record(z.string(), Text).nullish(),
  description: z.string().optional(),
  disabled: z.boolean().optional(),
  enabled: z.boolean().optional(),
});
type Entry = z.infer<typeof Entry>;

const CREDENTIAL_NAME = /(^|_)(TOKEN|SECRET|PASSWORD|PASSWD|PASS|KEY|APIKEY|PAT|CREDENTIALS?|HEADERS)(_|$)/i;
/** Not `--key-file` or `--sort-key`. */
const CREDENTIAL_OPTION = /^--[\w-]{0,40}(token|secret|password|(api|access|secret)[-_]?key)$/i;
const URL_PASSWORD = /(?<=:\/\/[^\s:/@]{0,100}:)[^\s/@]{1,500}(?=@)/;
const BEARER_TOKEN = /(?<=\bBearer )\S+/;
const UNFILLED = /\$\{|<[^<>]+>|\byour[-_ ]/i;

/** Each server is imported or refused by itself. None that is installed is replaced. */
export async function importConnectors(
  { db, config, outbox }: Pick<Services, 'db' | 'config' | 'outbox'>,
  actor: Actor,
  text: string,
): Promise<ImportedConnector[]> {
  requireOrganizationAdmin(actor, 'install a connector');
  requireRole(actor, 'admin', 'enable a connector');
  const imported: ImportedConnector[] = [];
  for (const [source, entry] of Object.entries(readServersBlock(text))) {
    try {
      const { connector, notes } = convertEntry(source, entry);
      await db.transaction().execute(async (tx) => {
        const taken = await findInstalled(tx, actor, connector.name);
        if (taken) throw new Refusal('conflict', `${connector.name} is installed already, and was left as it is.`);
        await addToWorkspace(tx, config, actor, connector);
      });
      imported.push({ source, name: connector.name, notes });
    } catch (error) {
      if (!(error instanceof Refusal) || isOutage(error)) throw error;
      imported.push({ source, name: null, notes: [error.message] });
    }
  }
  outbox.flush();
  return imported;
}

export function convertEntry(source: string, given: unknown): { connector: ConnectorList[number]; notes: string[] } {
  const entry = parse(Entry, given);
  if (entry.disabled || entry.enabled === false) throw new Refusal('invalid', 'It is marked as disabled.');
  const notes: string[] = [];
  const server = entry.command ? convertProgram(entry, notes) : convertRemote(entry, notes);
  const connector = parse(ConnectorList.element, { name: nameFor(source), description: entry.description, ...server });
  return { connector, notes };
}

function convertRemote(entry: Entry, notes: string[]): object {
  const transport = (entry.type ?? entry.transport) === 'sse' ? 'sse' : undefined;
  const server = { url: entry.httpUrl ?? entry.serverUrl ?? entry.url, transport };
  const headers = entry.headers ?? {};
  const headerNames = Object.keys(headers);
  if (headerNames.length === 0) return server;
  if (Object.values(headers).some((value) => !value || UNFILLED.test(value))) {
    notes.push(`Its headers hold a placeholder, so each member connects with their own ${headerNames.join(', ')}.`);
    return { ...server, auth: 'headers', headerNames };
  }
  notes.push('Its headers are now your own grant. Other members connect with theirs.');
  return { ...server, auth: 'headers', headerNames, headers, credentials: 'member' };
}

function convertProgram({ command, args, env }: Entry, notes: string[]): object {
  /** Every member's sandbox would be given a pasted credential. */
  function withhold(name: string, written: string): string {
    const value = written.replaceAll('${env:', '${');
    if (!CREDENTIAL_NAME.test(name) || /\$\{\w+\}/.test(value)) return value;
    notes.push(
      `${name} was not stored, since no credential enters a sandbox. Run \`perdure secrets set ${name} --host HOST\`.`,
    );
    return `\${${name}}`;
  }
  const clean = (text: string): string =>
    text
      .replace(URL_PASSWORD, (password) => withhold('PASSWORD', password))
      .replace(BEARER_TOKEN, (token) => withhold('BEARER_TOKEN', token));
  function cleanArgument(word: string, previous: string): string {
    const [, option = '', value = word] = /^(--[\w-]+=)(.*)$/s.exec(word) ?? [];
    const named = option.slice(0, -1) || (word.startsWith('-') ? '' : previous);
    const name = CREDENTIAL_OPTION.test(named) ? named.slice(2).replaceAll('-', '_').toUpperCase() : '';
    return option + withhold(name, clean(value));
  }

  const variables = Object.entries(env ?? {}).map(([name, value]) => [name, clean(withhold(name, value))]);
  if (command === 'docker')
    notes.push('A sandbox has no Docker. Use the address or the npx or uvx command of this server.');
  // Windows needs `cmd /c` before npx.
  const words = [command, ...(args ?? [])].slice(command === 'cmd' && args?.[0] === '/c' ? 2 : 0);
  const [program, ...rest] =
    words.length === 1 && /^(npx|uvx) /.test(command ?? '') ? String(command).split(/ +/) : words;
  return {
    command: program,
    args: rest.map((word, index) => cleanArgument(word ?? '', rest[index - 1] ?? '')),
    env: variables.length > 0 ? Object.fromEntries(variables) : undefined,
  };
}

function nameFor(source: string): string {
  const words = (source.split('/').at(-1) ?? '').toLowerCase().replaceAll(/[^a-z0-9_]+|_{2,}/g, '-');
  const name = words
    .replaceAll(/[-_]{2,}/g, '-')
    .replace(/^[^a-z]+/, '')
    .slice(0, MAX_CONNECTOR_NAME)
    .replace(/[-_]$/, '');
  if (!name) throw new Refusal('invalid', 'Give it a name with Latin letters, which the names of its tools need.');
  return name;
}

function parse<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '));
  throw new Refusal('invalid', problems.join(' '));
}
