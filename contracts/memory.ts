import { z } from 'zod';
import { Id, PageQuery, Timestamp } from './common.ts';
import { Place } from './knowledge.ts';

export const MAX_MEMORY_LENGTH = 2000;
export const MAX_IMPORT_BYTES = 32_000_000;

export const MemoryScope = z.enum(
  ['personal', 'workspace', 'organization'],
  'The scope must be personal, workspace or organization.',
);
export type MemoryScope = z.infer<typeof MemoryScope>;

export const MemoryStatus = z
  .enum(['active', 'proposed', 'forgotten'])
  .describe('`forgotten` by the agent: out of use until someone accepts it again, or deletes it.');
export type MemoryStatus = z.infer<typeof MemoryStatus>;

export const MemorySource = z
  .enum(['member', 'import', 'agent', 'learned'])
  .describe('`agent` is a tool call; `learned` was drawn from what people said, after a run.');
export type MemorySource = z.infer<typeof MemorySource>;

export const MemoryText = z
  .string('A memory needs a text.')
  .regex(/\S/, 'The text is empty.')
  .max(MAX_MEMORY_LENGTH, `A memory holds at most ${MAX_MEMORY_LENGTH} characters. Add longer text as knowledge.`);

export const MemoryVersion = z
  .object({
    version: z.number(),
    text: z.string(),
    source: MemorySource,
    authorName: z.string().nullable(),
    conversationId: Id.nullable().describe('Where it was said. Only its readers can open it.'),
    updatedAt: Timestamp,
  })
  .meta({ id: 'MemoryVersion' });
export type MemoryVersion = z.infer<typeof MemoryVersion>;

export const Memory = z
  .object({
    id: Id,
    scope: MemoryScope,
    ...MemoryVersion.shape,
    pinned: z.boolean(),
    status: MemoryStatus,
    replacesId: Id.nullable().describe('Of a proposal: the memory whose text it would replace.'),
    createdAt: Timestamp,
  })
  .meta({ id: 'Memory' });
export type Memory = z.infer<typeof Memory>;

export const NewMemory = z.strictObject({
  text: MemoryText,
  scope: MemoryScope.default('personal'),
  pinned: z.boolean('`pinned` must be true or false.').default(false),
});
export type NewMemory = z.infer<typeof NewMemory>;

export const ChangeMemory = z.strictObject({ text: MemoryText.optional(), pinned: z.boolean().optional() });
export type ChangeMemory = z.infer<typeof ChangeMemory>;

export const MemoriesQuery = PageQuery.extend({
  scope: MemoryScope.optional(),
  status: MemoryStatus.default('active'),
  pinned: z.stringbool().optional(),
});
export type MemoriesQuery = z.infer<typeof MemoriesQuery>;

export const MemoryFormat = z.enum(['jsonl', 'markdown']);
export type MemoryFormat = z.infer<typeof MemoryFormat>;

export const Imported = z.object({ imported: z.number(), known: z.number().describe('Left out, as already stored.') });
export type Imported = z.infer<typeof Imported>;

export const MemorySettings = z
  .object({
    learn: z.boolean().describe('Whether facts are drawn from what people say in this workspace.'),
    learnFromMe: z.boolean().describe('Whether that includes what you say.'),
  })
  .meta({ id: 'MemorySettings' });
export type MemorySettings = z.infer<typeof MemorySettings>;

export const SearchArea = z.enum(['memory', 'knowledge', 'conversations']);
export type SearchArea = z.infer<typeof SearchArea>;

export const SearchQuery = z.object({
  query: z.string().regex(/\S/, 'Say what to search for.').max(2000),
  in: SearchArea.optional().describe('By default, all three.'),
  limit: z.coerce.number().int().min(1).max(100).default(10),
});
export type SearchQuery = z.infer<typeof SearchQuery>;

export const SearchHit = z
  .object({
    kind: z.enum(['memory', 'document', 'message', 'task']),
    id: Id.describe('Of the memory, the document or the message. A task has that of its last reply.'),
    text: z.string(),
    title: z.string().nullable().describe('Of the document or the conversation.'),
    place: Place.nullable().describe('In a document: the page, slide, sheet or time.'),
    scope: MemoryScope.nullable(),
    conversationId: Id.nullable(),
    url: z.string().describe('Where the console shows it.'),
    at: Timestamp,
    score: z.number().describe('From 0 to 1. It compares only the hits of one search.'),
  })
  .meta({ id: 'SearchHit' });
export type SearchHit = z.infer<typeof SearchHit>;

export const SearchResults = z.object({
  hits: z.array(SearchHit),
  notice: z.string().nullable().describe('Set if it searched by words alone, and says why.'),
});
export type SearchResults = z.infer<typeof SearchResults>;
