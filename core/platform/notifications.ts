import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import pg from 'pg';
import type { Database } from './database.ts';
import { messageOf } from './errors.ts';
import type { Logger } from './log.ts';

/**
 * The payload is an id: a user's or a workspace's for `perdure_access`,
 * a conversation's for `perdure_events`, a run's for `perdure_stops`.
 * For `perdure_typing` it is a few ids, as JSON, and for `perdure_changes` the name of a watched table.
 */
export type Channel = 'perdure_access' | 'perdure_changes' | 'perdure_events' | 'perdure_stops' | 'perdure_typing';

/** A notification only says "look again". Every listener is also woken after a reconnection, for what it missed. */
export interface Notifications extends AsyncDisposable {
  listen(channel: Channel, id: string, wake: () => void): Disposable;
  /** For hints, which may be missed. */
  listenToAll(channel: Channel, hear: (payload: string) => void): Disposable;
}

const RECONNECT_MS = 250;

export async function notify(db: Database, channel: Channel, id: string): Promise<void> {
  await sql`select pg_notify(${channel}, ${id})`.execute(db);
}

export function openNotifications(url: string, channels: Channel[], log: Logger): Notifications {
  const listeners = new EventEmitter().setMaxListeners(0);
  const hints = new EventEmitter();
  let client: pg.Client | undefined;
  let closed = false;

  async function listenUntilLost(): Promise<void> {
    const current = new pg.Client({ connectionString: url, keepAlive: true, connectionTimeoutMillis: 15_000 });
    client = current;
    const lost = new Promise((resolve) => current.on('error', resolve).on('end', () => resolve(undefined)));
    current.on('notification', ({ channel, payload }) => {
      listeners.emit(`${channel} ${payload}`);
      hints.emit(channel, payload);
    });
    try {
      await current.connect();
      for (const channel of channels) await current.query(`listen ${channel}`);
      for (const key of listeners.eventNames()) listeners.emit(key);
      await lost;
    } finally {
      await current.end();
    }
  }

  async function keepListening(): Promise<void> {
    while (!closed) {
      await listenUntilLost().catch((error: unknown) => log.debug({ reason: messageOf(error) }, 'Cannot listen yet'));
      await sleep(RECONNECT_MS, undefined, { ref: false });
    }
  }

  void keepListening();
  return {
    listen(channel, id, wake) {
      listeners.on(`${channel} ${id}`, wake);
      return { [Symbol.dispose]: () => void listeners.off(`${channel} ${id}`, wake) };
    },
    listenToAll(channel, hear) {
      hints.on(channel, hear);
      return { [Symbol.dispose]: () => void hints.off(channel, hear) };
    },
    async [Symbol.asyncDispose]() {
      closed = true;
      await client?.end();
    },
  };
}
