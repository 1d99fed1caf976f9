import type { Client } from '@temporalio/client';
import { publicUrl } from './addresses.ts';
import { createChores, type Chores } from './chores.ts';
import { required, type Config } from './config.ts';
import { openDatabase, type Database } from './database.ts';
import type { Logger } from './log.ts';
import { openNotifications, type Channel, type Notifications } from './notifications.ts';
import { openObjectStore, type ObjectStore } from './objects.ts';
import { createOutbox, type Outbox } from './outbox.ts';
import { yieldingToBackups } from './removal-lock.ts';
import { openTemporal } from './temporal.ts';

/** What both the API and a worker stand on. */
export interface Services {
  config: Config;
  log: Logger;
  db: Database;
  objects: ObjectStore;
  temporal: Client;
  outbox: Outbox;
  notifications: Notifications;
  chores: Chores;
}

export function openServices(config: Config, log: Logger, channels: Channel[]): Services & AsyncDisposable {
  const databaseUrl = required(config, 'DATABASE_URL');
  const db = openDatabase(databaseUrl, log);
  const temporal = openTemporal(config);
  const notifications = openNotifications(databaseUrl, [...channels, 'perdure_changes'], log);
  return {
    config,
    log,
    db,
    temporal,
    notifications,
    chores: createChores(notifications, log),
    objects: yieldingToBackups(openObjectStore(config), db),
    outbox: createOutbox({ db, temporal, log, consoleUrl: publicUrl(config) }),
    async [Symbol.asyncDispose]() {
      await Promise.allSettled([notifications[Symbol.asyncDispose](), temporal.connection.close(), db.destroy()]);
    },
  };
}
