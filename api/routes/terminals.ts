import { z } from 'zod';
import { IdParams } from '../../contracts/common.ts';
import { AttachQuery, Terminal, TerminalSize } from '../../contracts/terminals.ts';
import { Refusal } from '../../core/platform/errors.ts';
import {
  attachTerminal,
  closeTerminal,
  getTerminal,
  listTerminals,
  openTerminal,
} from '../../core/terminals/terminals.ts';
import { NO_CONTENT, type Routes } from '../routes.ts';
import { serveTerminal } from '../terminal-socket.ts';
import { isWebSocket } from '../upgrades.ts';

export const terminalRoutes: Routes = (api, services) => {
  const { db } = services;
  const deps = { db, workers: api.workers };

  api.get(
    '/sandboxes/:id/terminals',
    {
      schema: {
        operationId: 'listTerminals',
        summary: 'List your open terminals in a sandbox',
        params: IdParams,
        response: { 200: z.array(Terminal) },
      },
    },
    ({ actor, params }) => listTerminals(db, actor, params.id),
  );

  api.post(
    '/sandboxes/:id/terminals',
    {
      schema: {
        operationId: 'openTerminal',
        summary: 'Start a shell in a sandbox',
        params: IdParams,
        body: TerminalSize,
        response: { 201: Terminal },
      },
    },
    async ({ actor, params, body }, reply) => reply.status(201).send(await openTerminal(deps, actor, params.id, body)),
  );

  api.get(
    '/terminals/:id',
    {
      schema: {
        operationId: 'getTerminal',
        summary: 'Get an open terminal of yours',
        params: IdParams,
        response: { 200: Terminal },
      },
    },
    ({ actor, params }) => getTerminal(db, actor, params.id),
  );

  api.get(
    '/terminals/:id/socket',
    {
      schema: {
        operationId: 'attachTerminal',
        summary: 'Attach to a terminal, over a WebSocket',
        description: 'Binary messages are keystrokes and output. docs/terminal.md lists the text messages.',
        params: IdParams,
        querystring: AttachQuery,
        response: { 101: z.undefined().describe('The WebSocket is open') },
      },
    },
    async ({ actor, params: { id }, query: { after }, raw }, reply) => {
      // Also for a plain request, by which a client learns why its WebSocket failed.
      const shell = await attachTerminal(deps, actor, { id, after });
      if (isWebSocket(raw)) return serveTerminal(services, reply, id, shell);
      shell.destroy();
      throw new Refusal('invalid', 'This address takes a WebSocket. A proxy in front must pass the Upgrade header on.');
    },
  );

  api.delete(
    '/terminals/:id',
    {
      schema: {
        operationId: 'closeTerminal',
        summary: 'End a shell, with all its jobs',
        params: IdParams,
        response: NO_CONTENT,
      },
    },
    async ({ actor, params }, reply) => {
      await closeTerminal(db, actor, params.id);
      return reply.status(204).send();
    },
  );
};
