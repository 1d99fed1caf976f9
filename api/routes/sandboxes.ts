import { Refusal } from '../../core/platform/errors.ts';
import { issuePass } from '../../core/previews/passes.ts';
import { addPreview, getPreview, keepPreviewAwake, listPreviews, removePreview } from '../../core/previews/previews.ts';
import { originOf, requirePreviewSite } from '../../core/previews/site.ts';
import { listSnapshots } from '../../core/sandboxes/history.ts';
import { getJob, requestJob } from '../../core/sandboxes/jobs.ts';
import { listSandboxes } from '../../core/sandboxes/sandboxes.ts';
import {
  attachTerminal,
  closeTerminal,
  getTerminal,
  listTerminals,
  openTerminal,
} from '../../core/terminals/terminals.ts';
import { entranceAt } from '../previews/gateway.ts';
import type { Handlers } from '../routes.ts';
import { serveTerminal } from '../terminal-socket.ts';
import { isWebSocket } from '../upgrades.ts';

export const sandboxes: Handlers<'sandboxes'> = (services) => {
  const { db } = services;
  return {
    list: ({ actor }) => listSandboxes(db, actor),
    snapshots: ({ actor, params, query }) => listSnapshots(db, actor, params.id, query),
    operate: ({ actor, params, body }) => requestJob(services, actor, params.id, body),
    operation: ({ actor, params }) => getJob(db, actor, params.id),
  };
};

export const previews: Handlers<'previews'> = ({ db, config }, api) => ({
  list: ({ actor, params }) => listPreviews(db, actor, params.id),
  get: ({ actor, params }) => getPreview(db, actor, params.id),
  add: ({ actor, params, body }) => addPreview(db, actor, params.id, body),
  open: async (request) => {
    const { actor, params, body, headers } = request;
    const site = requirePreviewSite(config, headers.host);
    const session = actor.keyId ? undefined : await api.sessions.find(request);
    if (!actor.keyId && !session) throw new Refusal('unauthenticated', 'Your session has ended. Sign in again.');
    const { preview, token, expiresAt } = await issuePass(db, actor, params.id, session?.id);
    const url = entranceAt(originOf(site, preview.id), token, body.path ?? preview.path);
    return { url, expiresAt: expiresAt.toISOString() };
  },
  keepAwake: ({ actor, params }) => keepPreviewAwake(db, actor, params.id),
  remove: ({ actor, params }) => removePreview(db, actor, params.id),
});

export const terminals: Handlers<'terminals'> = (services, api) => {
  const { db } = services;
  const deps = { db, workers: api.workers };

  return {
    list: ({ actor, params }) => listTerminals(db, actor, params.id),
    get: ({ actor, params }) => getTerminal(db, actor, params.id),
    open: ({ actor, params, body }) => openTerminal(deps, actor, params.id, body),
    close: ({ actor, params }) => closeTerminal(db, actor, params.id),
    attach: async ({ actor, params: { id }, query: { after }, raw }, reply) => {
      // Also for a plain request, by which a client learns why its WebSocket failed.
      const shell = await attachTerminal(deps, actor, { id, after });
      if (isWebSocket(raw)) return serveTerminal(services, reply, id, shell);
      shell.destroy();
      throw new Refusal('invalid', 'This address takes a WebSocket. A proxy in front must pass the Upgrade header on.');
    },
  };
};
