import { Readable } from 'node:stream';
import { pino } from 'pino';
import type { ImportQuery } from '../../contracts/knowledge.ts';
import { search } from '../../core/memory/find.ts';
import { listImportedFiles } from '../../core/memory/imports/progress.ts';
import { importFile } from '../../core/memory/imports/queue.ts';
import { readForAWhile } from '../../core/memory/imports/work.ts';
import { getDocument, listDocuments } from '../../core/memory/knowledge.ts';
import { loadConfig } from '../../core/platform/config.ts';
import type { Services } from '../../core/platform/services.ts';
import type { UseThrowaway } from '../../core/sandboxes/throwaway.ts';
import type { Actor } from '../../core/tenancy/actor.ts';

const [log, config] = [pino({ level: 'silent' }), loadConfig({})];

/** Knowledge as the API and a worker use it, for one member. */
export function openKnowledge(stores: Pick<Services, 'db' | 'objects'>, throwaway: UseThrowaway, actor: Actor) {
  const { db } = stores;
  async function send(files: Record<string, string | Buffer>, query: Partial<ImportQuery> = {}) {
    let into: string | undefined;
    for (const [name, content] of Object.entries(files))
      into = (await importFile(stores, actor, { name, into, ...query }, Readable.from([Buffer.from(content)])))
        .importId;
    return into!;
  }
  async function work(signal?: AbortSignal) {
    while (await readForAWhile({ ...stores, log }, throwaway, actor.memberId, signal));
  }
  /** By name: the status, and then any detail. */
  async function outcomes(importId: string) {
    const files = await listImportedFiles(db, actor, importId);
    return Object.fromEntries(
      files.map(({ name, status, detail }) => [name, detail ? `${status}: ${detail}` : status]),
    );
  }
  return {
    send,
    work,
    outcomes,
    async add(...batch: Parameters<typeof send>) {
      const importId = await send(...batch);
      await work();
      return outcomes(importId);
    },
    async get(name: string, version?: number) {
      const { id } = (await listDocuments(db, actor)).find((one) => one.name === name)!;
      return getDocument(db, actor, id, version);
    },
    async find(query: string) {
      return (await search({ db, config, embedder: undefined }, actor, { query, in: 'knowledge', limit: 1 })).hits[0];
    },
  };
}
