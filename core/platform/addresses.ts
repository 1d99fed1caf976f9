import { isIPv6 } from 'node:net';
import type { Config } from './config.ts';

/** Where the API serves the Temporal UI, if it is given one to serve. */
export const TEMPORAL_UI_PATH = '/temporal';

type Listening = Pick<Config, 'PERDURE_PUBLIC_URL' | 'PERDURE_HOST' | 'PERDURE_PORT'>;

/** Where people reach this installation, with no slash at the end. Links start with it, never with a request's Host. */
export function publicUrl({ PERDURE_PUBLIC_URL, PERDURE_HOST, PERDURE_PORT }: Listening): string {
  if (PERDURE_PUBLIC_URL) return new URL(PERDURE_PUBLIC_URL).origin;
  const host = ['0.0.0.0', '::'].includes(PERDURE_HOST) ? '127.0.0.1' : PERDURE_HOST;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${PERDURE_PORT}`;
}
