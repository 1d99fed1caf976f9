import type { FastifyInstance } from 'fastify';
import { openPages, type FindPages } from '../core/artifacts/pages.ts';
import type { Services } from '../core/platform/services.ts';
import { openWorkerLinks, type WorkerLinks } from '../core/sandboxes/link/client.ts';

declare module 'fastify' {
  interface FastifyInstance {
    workers: WorkerLinks;
    findPages: FindPages;
  }
}

/** For what cannot wait for a workflow: previews, terminals and the editor. */
export function linkToWorkers(server: FastifyInstance, services: Services): void {
  server.decorate('workers', openWorkerLinks(services));
  server.decorate('findPages', openPages(services, server.workers));
  server.addHook('onClose', async () => server.workers[Symbol.dispose]());
}
