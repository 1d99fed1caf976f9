import { z } from 'zod';
import { pageOf, withSeen } from '../common.ts';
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
} from '../memory.ts';
import { route } from '../route.ts';

const FormatQuery = z.object({ format: MemoryFormat.default('jsonl') });

export const memory = {
  /** Over memories, knowledge and conversations, or with `in` one of them. */
  search: route('GET /search', {
    id: 'search',
    summary: 'Search the memories, knowledge and conversations that you may read',
    query: SearchQuery,
    positional: 'query',
    returns: SearchResults,
  }),
  list: route('GET /memories', {
    id: 'listMemories',
    summary: "List your own, the workspace's and the organization's memories, or the proposals",
    query: MemoriesQuery,
    returns: pageOf(Memory),
  }),
  get: route('GET /memories/:id', {
    id: 'getMemory',
    summary: 'Get a memory',
    returns: Memory,
  }),
  add: route('POST /memories', {
    id: 'addMemory',
    summary: 'Add a memory, or get the one that already says this',
    body: NewMemory,
    returns: Memory,
    repeatable: true,
  }),
  change: route('PATCH /memories/:id', {
    id: 'changeMemory',
    summary: 'Edit or pin a memory',
    body: withSeen(ChangeMemory),
    returns: Memory,
  }),
  delete: route('DELETE /memories/:id', {
    id: 'deleteMemory',
    summary: 'Delete a memory with its history, or reject a proposal',
  }),
  accept: route('POST /memories/:id/accept', {
    id: 'acceptMemory',
    summary: 'Accept a proposal, or bring back a memory that the agent forgot',
    returns: Memory,
  }),
  versions: route('GET /memories/:id/versions', {
    id: 'listMemoryVersions',
    summary: 'List what a memory has said, newest first',
    returns: z.array(MemoryVersion),
  }),
  recalled: route('GET /messages/:id/memories', {
    id: 'listRecalledMemories',
    summary: 'List the memories that a note with the subject `memory` gave the model',
    returns: z.array(Memory),
  }),
  import: route('POST /memories/import', {
    id: 'importMemories',
    summary: 'Import a file of memories, all or nothing',
    description: `The request body is the file, of at most ${MAX_IMPORT_BYTES / 1e6} MB.`,
    query: FormatQuery,
    body: 'bytes',
    returns: Imported,
    repeatable: true,
  }),
  export: route('GET /memories/export', {
    id: 'exportMemories',
    summary: 'Download the memories that you may read',
    query: FormatQuery,
    positional: 'format',
    returns: 'bytes',
  }),
  settings: route('GET /memory-settings', {
    id: 'getMemorySettings',
    summary: 'Get whether facts are learned from what is said',
    returns: MemorySettings,
  }),
  changeSettings: route('PATCH /memory-settings', {
    id: 'changeMemorySettings',
    summary: 'Turn that on or off, for the workspace or for yourself',
    body: MemorySettings.partial().strict(),
    returns: MemorySettings,
  }),
};
