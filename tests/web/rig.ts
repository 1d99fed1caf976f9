import type { RequestListener } from 'node:http';
import type { SetWebSearch } from '../../contracts/web.ts';
import { createAuthority, openAuthority } from '../../core/egress/proxy/authority.ts';
import { loadConfig } from '../../core/platform/config.ts';
import type { Database } from '../../core/platform/database.ts';
import type { UseThrowaway } from '../../core/sandboxes/throwaway.ts';
import type { Actor } from '../../core/tenancy/actor.ts';
import type { Tool, ToolContext } from '../../core/tools/tool.ts';
import { createWebFetch } from '../../core/web/fetch-tool.ts';
import type { Limits } from '../../core/web/reader/job.ts';
import { createWebSearch } from '../../core/web/search-tool.ts';
import { setWebSearch } from '../../core/web/settings.ts';
import { createWeb } from '../../core/web/web.ts';
import { pretendNetwork, serve, setNetwork } from '../support/network.ts';
import { test as base } from '../support/services.ts';

export const config = loadConfig({ PERDURE_ENCRYPTION_KEYS: 'the-key-of-the-web-tests-0123456789' });
const authority = openAuthority(await createAuthority());

interface RigOptions {
  limits?: Limits;
  sandboxes?: { throwaway: UseThrowaway };
}

/** The two tools, on an internet that holds only what a test puts there. */
export function createRig(db: Database, owner: Actor, { limits, sandboxes }: RigOptions = {}) {
  const network = pretendNetwork([authority.certificate]);
  const openWeb = createWeb({ db, config, network, sandboxes }, limits);
  const use =
    (tool: Tool) =>
    (input: object, { room = 30_000, runId = 'run_1', signal = undefined as AbortSignal | undefined } = {}) =>
      tool.run(tool.input.parse(input), { caller: { ...owner, runId }, signal, room, progress() {} } as ToolContext);
  return {
    network,
    fetch: use(createWebFetch(openWeb)),
    search: use(createWebSearch(openWeb)),
    choose: (settings: SetWebSearch) => db.transaction().execute((tx) => setWebSearch(tx, config, owner, settings)),
    async host(name: string, handle: RequestListener) {
      const server = await serve(handle, await authority.issue(name));
      network.place(name, 443, server);
      return server;
    },
  };
}

export type Rig = ReturnType<typeof createRig>;

export const test = base.extend<{ rig: Rig }>({
  async rig({ db, owner }, use) {
    await setNetwork(db, owner, {});
    const rig = createRig(db, owner);
    await rig.choose({ provider: 'tavily', key: null });
    await use(rig);
  },
});

export const publish = (rig: Rig, body: string | Buffer, type = 'text/html') =>
  rig.host('site.example', (_request, response) => response.writeHead(200, { 'content-type': type }).end(body));
