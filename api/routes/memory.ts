import { Readable } from 'node:stream';
import { z } from 'zod';
import { IdParams, pageOf } from '../../contracts/common.ts';
import {
  ChangeMemory,
  Imported,
  MAX_IMPORT_BYTES,
  MemoriesQuery,
  Memory,
  MemoryFormat,
  MemorySettings,
  MemoryVersion,
  NewMemory,
  SearchQuery,
  SearchResults,
} from '../../contracts/memory.ts';
import { search } from '../../core/memory/find.ts';
import {
  acceptProposal,
  addMemory,
  changeMemory,
  deleteMemory,
  getMemory,
  listMemories,
  listRecalled,
  listVersions,
} from '../../core/memory/memories.ts';
import { changeMemorySettings, getMemorySettings } from '../../core/memory/settings.ts';
import { exportMemories, importMemories } from '../../core/memory/transfer.ts';
import { createEmbedder } from '../../core/models/embeddings/embedder.ts';
import { DOWNLOAD_RESPONSE, sendDownload } from '../download.ts';
import { leaveBodiesUnread, NO_CONTENT, type Routes } from '../routes.ts';

const FormatQuery = z.object({ format: MemoryFormat.default('jsonl') });

export const memoryRoutes: Routes = (api, { db, config, log }) => {
  const searcher = { db, config, embedder: createEmbedder(config, log) };

  api.get(
    '/search',
    {
      schema: {
        operationId: 'search',
        summary: 'Search the memories, knowledge and conversations that you may read',
        querystring: SearchQuery,
        response: { 200: SearchResults },
      },
    },
    ({ actor, query }) => search(searcher, actor, query),
  );

  api.get(
    '/memories',
    {
      schema: {
        operationId: 'listMemories',
        summary: "List your own, the workspace's and the organization's memories, or the proposals",
        querystring: MemoriesQuery,
        response: { 200: pageOf(Memory) },
      },
    },
    ({ actor, query }) => listMemories(db, actor, query),
  );

  api.post(
    '/memories',
    {
      schema: {
        operationId: 'addMemory',
        summary: 'Add a memory, or get the one that already says this',
        body: NewMemory,
        response: { 200: Memory },
      },
    },
    ({ actor, body }) => db.transaction().execute((tx) => addMemory(tx, actor, body)),
  );

  api.get(
    '/memories/export',
    {
      schema: {
        operationId: 'exportMemories',
        summary: 'Download the memories that you may read',
        querystring: FormatQuery,
        response: DOWNLOAD_RESPONSE,
      },
    },
    async ({ actor, query: { format } }, reply) => {
      const body = Readable.from([await exportMemories(db, actor, format)], { objectMode: false });
      return sendDownload(reply, format === 'jsonl' ? 'memory.jsonl' : 'memory.md', { body });
    },
  );

  void api.register(async (scope) => {
    leaveBodiesUnread(scope);
    (scope as typeof api).post(
      '/memories/import',
      {
        schema: {
          operationId: 'importMemories',
          summary: 'Import a file of memories, all or nothing',
          description: `The request body is the file, of at most ${MAX_IMPORT_BYTES / 1e6} MB.`,
          querystring: FormatQuery,
          response: { 200: Imported },
        },
      },
      ({ actor, query, raw }) =>
        importMemories(searcher, actor, raw.iterator({ destroyOnReturn: false }), query.format),
    );
  });

  api.get(
    '/memories/:id',
    { schema: { operationId: 'getMemory', summary: 'Get a memory', params: IdParams, response: { 200: Memory } } },
    ({ actor, params }) => getMemory(db, actor, params.id),
  );

  api.patch(
    '/memories/:id',
    {
      schema: {
        operationId: 'changeMemory',
        summary: 'Edit or pin a memory',
        params: IdParams,
        body: ChangeMemory,
        response: { 200: Memory },
      },
    },
    ({ actor, params, body }) => db.transaction().execute((tx) => changeMemory(tx, actor, params.id, body)),
  );

  api.delete(
    '/memories/:id',
    {
      schema: {
        operationId: 'deleteMemory',
        summary: 'Delete a memory with its history, or reject a proposal',
        params: IdParams,
        response: NO_CONTENT,
      },
    },
    async ({ actor, params }, reply) => {
      await db.transaction().execute((tx) => deleteMemory(tx, actor, params.id));
      return reply.status(204).send();
    },
  );

  api.post(
    '/memories/:id/accept',
    {
      schema: {
        operationId: 'acceptMemory',
        summary: 'Accept a proposal',
        params: IdParams,
        response: { 200: Memory },
      },
    },
    ({ actor, params }) => db.transaction().execute((tx) => acceptProposal(tx, actor, params.id)),
  );

  api.get(
    '/memories/:id/versions',
    {
      schema: {
        operationId: 'listMemoryVersions',
        summary: 'List what a memory has said, newest first',
        params: IdParams,
        response: { 200: z.array(MemoryVersion) },
      },
    },
    ({ actor, params }) => listVersions(db, actor, params.id),
  );

  api.get(
    '/messages/:id/memories',
    {
      schema: {
        operationId: 'listRecalledMemories',
        summary: 'List the memories that a note with the subject `memory` gave the model',
        params: IdParams,
        response: { 200: z.array(Memory) },
      },
    },
    ({ actor, params }) => listRecalled(db, actor, params.id),
  );

  api.get(
    '/memory-settings',
    {
      schema: {
        operationId: 'getMemorySettings',
        summary: 'Get whether facts are learned from what is said',
        response: { 200: MemorySettings },
      },
    },
    ({ actor }) => getMemorySettings(db, actor),
  );

  api.patch(
    '/memory-settings',
    {
      schema: {
        operationId: 'changeMemorySettings',
        summary: 'Turn that on or off, for the workspace or for yourself',
        body: MemorySettings.partial().strict(),
        response: { 200: MemorySettings },
      },
    },
    ({ actor, body }) => db.transaction().execute((tx) => changeMemorySettings(tx, actor, body)),
  );
};
