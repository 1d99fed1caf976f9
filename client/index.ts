import { createHttp, type ClientOptions } from './http.ts';
import { createMethods, type Methods } from './methods.ts';
import { createShortcuts, type Shortcuts } from './shortcuts.ts';

export { ExactNumber, parseExact, stringifyExact } from '../contracts/exact-json.ts';
export type * from '../contracts/agent.ts';
export type * from '../contracts/approvals.ts';
export type * from '../contracts/artifacts.ts';
export type * from '../contracts/audit.ts';
export type * from '../contracts/automations.ts';
export type * from '../contracts/brand.ts';
export type * from '../contracts/channels.ts';
export type * from '../contracts/connectors.ts';
export type * from '../contracts/conversations.ts';
export type * from '../contracts/events.ts';
export type * from '../contracts/files.ts';
export type * from '../contracts/git.ts';
export type * from '../contracts/knowledge.ts';
export type * from '../contracts/memory.ts';
export type * from '../contracts/messages.ts';
export type * from '../contracts/network.ts';
export type * from '../contracts/operations.ts';
export type * from '../contracts/plans.ts';
export type * from '../contracts/policy.ts';
export type * from '../contracts/previews.ts';
export type * from '../contracts/routes/index.ts';
export type * from '../contracts/runs.ts';
export type * from '../contracts/sandboxes.ts';
export type * from '../contracts/schedules.ts';
export type * from '../contracts/secrets.ts';
export type * from '../contracts/model-facts.ts';
export type * from '../contracts/models.ts';
export type * from '../contracts/sign-in.ts';
export type * from '../contracts/skills.ts';
export type * from '../contracts/tenancy.ts';
export type * from '../contracts/triggers.ts';
export type * from '../contracts/terminals.ts';
export type * from '../contracts/usage.ts';
export type * from '../contracts/web.ts';
export type * from '../contracts/webhooks.ts';
export type * from '../contracts/workspace-file.ts';
export type { Page } from '../contracts/common.ts';
export type { ToolView } from '../contracts/tool-views.ts';
export type { Upload } from '../contracts/uploads.ts';
export type { FollowOptions } from './follow.ts';
export { PerdureError, type ClientOptions } from './http.ts';
export { isEndEvent } from './shortcuts.ts';
export type { AttachedTerminal, AttachOptions } from './terminal-socket.ts';

export type Client = {
  [Resource in keyof Methods]: Resource extends keyof Shortcuts
    ? Omit<Methods[Resource], keyof Shortcuts[Resource]> & Shortcuts[Resource]
    : Methods[Resource];
};

/** Works in Node and in browsers. It has a method for each route in contracts/routes/, and a few shortcuts. */
export function createClient(options: ClientOptions): Client {
  const http = createHttp(options);
  const methods = createMethods(http);
  const shortcuts: Partial<Record<string, object>> = { ...createShortcuts(methods, http) };
  const resources = Object.entries(methods).map(([name, own]) => [name, { ...own, ...shortcuts[name] }]);
  return Object.fromEntries(resources) as Client;
}
