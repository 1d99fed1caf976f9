import type { Row, Tables } from './database.ts';

/**
 * The tables that can wake a chore. A trigger sends NOTIFY when a row comes or goes, or one of these columns changes,
 * so no writer can forget to. A change here needs a migration.
 */
export const WATCHED_TABLES = {
  adminAlerts: [],
  approvals: ['status', 'votes', 'revision', 'nextEmailAt'],
  automations: ['nextAt', 'pauseReason', 'emailAt'],
  channelEvents: [],
  channelReplies: [],
  channelResults: [],
  channels: ['enabled'],
  conversations: ['deletedAt'],
  firings: [],
  hosts: [],
  importedFiles: ['status'],
  members: ['role', 'canApprove', 'removedAt'],
  milestones: [],
  organizationRoles: ['role'],
  outbox: [],
  passages: [],
  runs: ['status'],
  sandboxOperations: [],
  scheduleSyncs: ['revision'],
  strikes: [],
  terminals: [],
  topics: [],
  webhookDeliveries: ['nextAttemptAt'],
  webhooks: ['paused'],
  workspaces: ['pausedAt', 'deletedAt'],
} satisfies { [Table in keyof Tables]?: (keyof Row<Table>)[] };

export type WatchedTable = keyof typeof WATCHED_TABLES;
