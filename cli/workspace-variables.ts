import type { WorkspaceFile } from '../client/index.ts';
import { readVariable } from './secret-values.ts';

/** Puts a value in place of each `fromEnv`, `keyFromEnv` and `secretFromEnv`. The server judges everything else. */
export function withSecretValues(file: WorkspaceFile): WorkspaceFile {
  const filled = { ...file };
  changeEntries(filled, 'secrets', (secret, path) => fill(secret, path, 'fromEnv', 'value'));
  if (file.webSearch) filled.webSearch = fill(file.webSearch, 'webSearch', 'keyFromEnv', 'key');
  for (const section of ['triggers', 'webhooks'])
    changeEntries(filled, section, (entry, path) => fill(entry, path, 'secretFromEnv', 'secret'));
  return filled;
}

function changeEntries(file: WorkspaceFile, section: string, change: (entry: unknown, path: string) => unknown): void {
  const entries = file[section];
  if (Array.isArray(entries)) file[section] = entries.map((entry, index) => change(entry, `${section}.${index}`));
}

function fill(entry: unknown, path: string, from: string, to: string): unknown {
  if (typeof entry !== 'object' || entry === null || !(from in entry)) return entry;
  const { [from]: variable, ...rest } = entry as Record<string, unknown>;
  return { ...rest, [to]: readVariable(String(variable), `${path}.${from}: `) };
}

/** The fields of each list's entries that may hold a `${VARIABLE}`. */
const REFERRING = {
  connectors: ['headers', 'clientSecret'],
  channels: ['botToken', 'appToken', 'appId', 'appSecret'],
};

export function withVariables(file: WorkspaceFile): WorkspaceFile {
  const filled = { ...file };
  for (const [section, fields] of Object.entries(REFERRING))
    changeEntries(filled, section, (entry, path) => expand(entry, fields, `${path}: `));
  return filled;
}

function expand(entry: unknown, fields: string[], place: string): unknown {
  if (typeof entry !== 'object' || entry === null) return entry;
  const revive = (_key: string, value: unknown): unknown =>
    typeof value === 'string'
      ? value.replaceAll(/\$\{(\w+)\}/g, (_reference, name: string) => readVariable(name, place))
      : value;
  const referring = Object.fromEntries(Object.entries(entry).filter(([field]) => fields.includes(field)));
  return { ...entry, ...(JSON.parse(JSON.stringify(referring), revive) as object) };
}
