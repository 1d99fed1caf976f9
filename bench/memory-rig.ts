import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createHome } from '../cli/stack/home.ts';
import { startService, stopService } from '../cli/stack/service.ts';
import { postgres } from '../cli/stack/services/postgres.ts';
import type { Searcher } from '../core/memory/search/hybrid.ts';
import { insertMemories } from '../core/memory/store.ts';
import { createEmbedder } from '../core/models/embeddings/embedder.ts';
import { loadConfig, required, type Config } from '../core/platform/config.ts';
import { openDatabase, type Database } from '../core/platform/database.ts';
import { createLogger } from '../core/platform/log.ts';
import { migrate } from '../core/platform/migrate.ts';
import type { Actor } from '../core/tenancy/actor.ts';
import { ensureLocalOwner } from '../core/tenancy/local-owner.ts';
import { generateApiKey } from '../core/tenancy/tokens.ts';
import { ensurePrograms } from '../launcher/programs.js';
import { addMember, type Teammate } from '../tests/support/team.ts';
import type { Report } from './figures.ts';

export interface MemoryRig {
  searcher: Searcher & { config: Config };
  newWorkspace: (facts: string[]) => Promise<Actor>;
}

/** Memory on a Postgres of its own, without the other services. */
export async function openMemoryRig(
  cleanUp: AsyncDisposableStack,
  env: NodeJS.ProcessEnv,
  report: Report,
): Promise<MemoryRig> {
  const home = cleanUp.adopt(await mkdtemp(join(tmpdir(), 'perdure-bench-')), (path) => rm(path, { recursive: true }));
  createHome(home);
  cleanUp.defer(() => stopService(home, 'postgres'));
  const { provides } = await startService(home, postgres(home, await ensurePrograms('services', report)));
  const config = loadConfig({ ...env, ...provides, PERDURE_HOME: home });
  const [url, log] = [required(config, 'DATABASE_URL'), createLogger('bench')];
  await migrate(url);
  const db = cleanUp.adopt(openDatabase(url, log), (opened) => opened.destroy());
  await ensureLocalOwner(db, generateApiKey());
  return {
    searcher: { db, config, embedder: createEmbedder(config, log) },
    newWorkspace: (facts) => workspaceWith({ db }, facts),
  };
}

export async function workspaceWith(stack: { db: Database; url?: string }, facts: string[]): Promise<Teammate> {
  const member = await addMember(stack, 'owner', { in: 'another workspace' });
  const drafts = facts.map((text) => ({ text, scope: 'workspace' as const }));
  await stack.db.transaction().execute((tx) => insertMemories(tx, member, drafts, { source: 'import' }));
  return member;
}
