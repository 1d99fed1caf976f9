import { renderPages } from '../core/artifacts/pages.ts';
import { connectPort } from '../core/previews/ports.ts';
import { writeText } from '../core/sandboxes/editing.ts';
import type { LinkRoutes } from '../core/sandboxes/link/server.ts';
import { reachRunning } from '../core/sandboxes/running.ts';
import { joinShell, startShell, type ShellDeps } from '../core/terminals/shells.ts';

/** What API processes may ask of this worker. The names are permanent: the two are upgraded one after the other. */
export function linkRoutes(deps: ShellDeps): LinkRoutes {
  return {
    calls: {
      'open-terminal': (sandboxId, terminal) => startShell(deps, sandboxId, terminal),
      'render-pages': (_sandboxId, request) => renderPages(deps, request),
      'save-text': (sandboxId, edit) => writeText(deps, sandboxId, edit),
    },
    streams: {
      'attach-terminal': (sandboxId, attachment) => joinShell(deps, sandboxId, attachment),
      'connect-port': async (sandboxId, { port }: { port: number }) =>
        connectPort(await reachRunning(deps, sandboxId), port),
    },
  };
}
