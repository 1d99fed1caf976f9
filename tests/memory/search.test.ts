import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { sql } from 'kysely';
import { pino } from 'pino';
import { expect } from 'vitest';
import { MemoryScope, type MemoryFormat, type SearchArea } from '../../contracts/memory.ts';
import { search } from '../../core/memory/find.ts';
import { formatMemories, parseMemories } from '../../core/memory/formats.ts';
import { deleteDocument } from '../../core/memory/knowledge.ts';
import { readFacts } from '../../core/memory/learning.ts';
import { addMemory, changeMemory, deleteMemory, listMemories, listVersions } from '../../core/memory/memories.ts';
import { putDocument } from '../../core/memory/put-document.ts';
import { recall } from '../../core/memory/recall.ts';
import { embedPassages } from '../../core/memory/search/embed-passages.ts';
import { cutIntoPassages } from '../../core/memory/search/passages.ts';
import { importMemories } from '../../core/memory/transfer.ts';
import { createEmbedder } from '../../core/models/embeddings/embedder.ts';
import { loadConfig } from '../../core/platform/config.ts';
import type { Database } from '../../core/platform/database.ts';
import type { Actor } from '../../core/tenancy/actor.ts';
import { startEmbeddingServer } from '../support/embedding-server.ts';
import { test } from '../support/services.ts';
import { addMember } from '../support/team.ts';

const SEEDED = { seed: 8, numRuns: 200 };
const never = new AbortController().signal;

/** A workspace of its own, and the ways into its memory. */
async function open(db: Database, _owner: Actor, env: NodeJS.ProcessEnv = { PERDURE_EMBEDDING_MODEL: 'none' }) {
  return using(db, await addMember({ db }, 'member', { in: 'another workspace' }), env);
}

function using(db: Database, actor: Actor, env: NodeJS.ProcessEnv) {
  const config = loadConfig(env);
  const searcher = { db, config, embedder: createEmbedder(config, pino({ level: 'silent' })) };
  const load = (file: string | Buffer, format: MemoryFormat = 'jsonl') =>
    importMemories(searcher, actor, Readable.from([Buffer.from(file)]), format);
  const results = (query: string, area: SearchArea = 'memory') =>
    search(searcher, actor, { query, in: area, limit: 10 });
  return {
    actor,
    searcher,
    load,
    results,
    store: (...texts: string[]) => load(texts.map((text) => JSON.stringify({ text, scope: 'workspace' })).join('\n')),
    find: async (query: string, area?: SearchArea) => (await results(query, area)).hits.map(({ text }) => text),
    all: async () => (await listMemories(db, actor, { status: 'active', limit: 200 })).items,
  };
}

test('words are found in another form, without accents, and in Chinese', async ({ db, owner }) => {
  const { store, find, results } = await open(db, owner);
  const texts = [
    'We deploy on Tuesdays.',
    'Lunch is at the café.',
    '支付服务的数据库在法兰克福。',
    '设计师养了一只猫。',
  ];
  await store(...texts);
  expect(await find('When is the deployed thing due?')).toEqual([texts[0]]);
  expect(await find('ＣＡＦＥ')).toEqual([texts[1]]);
  expect(await find('数据库在哪里？')).toEqual([texts[2]]);
  expect(await find('我的猫叫什么')).toEqual([texts[3]]);
  expect(await find("what is the % _ ' \\ \0 constructor")).toEqual([]);
  expect((await results('lunch')).notice).toMatch(/by words alone.*none/);
});

test('meaning finds what shares no word, and again after a change of model', async ({ db, owner }) => {
  await using server = await startEmbeddingServer();
  const env = (model: string) => ({ PERDURE_EMBEDDING_URL: server.url, PERDURE_EMBEDDING_MODEL: model });
  const first = await open(db, owner, env('size-256'));
  await first.store('The car is blue.', 'The doctor comes on Monday.', 'Invoices go to finance.');
  expect(await first.results('automobile')).toMatchObject({ notice: null, hits: { 0: { text: 'The car is blue.' } } });

  const second = using(db, first.actor, env('size-1536'));
  expect(await second.results('doctor')).toMatchObject({ notice: /still being made/, hits: { length: 1 } });
  await embedPassages(second.searcher, never);
  expect((await second.find('physician'))[0]).toBe('The doctor comes on Monday.');
});

test('an embedding server that fails, is silent or finds a text too long holds nothing up', async ({ db, owner }) => {
  await using server = await startEmbeddingServer();
  const { store, find, results, searcher, actor } = await open(db, owner, { PERDURE_EMBEDDING_URL: server.url });
  server.longest = 300;
  await store(`The car ${'is long '.repeat(200)}`, 'The doctor is in.');
  expect((await find('physician'))[0]).toBe('The doctor is in.');

  server.silent = true;
  const recalled = await recall(searcher, actor, { message: 'doctor', bytes: 1000, waitSeconds: 0.05 });
  expect(recalled.map(({ text }) => text)).toEqual(['The doctor is in.']);
  Object.assign(server, { silent: false, status: 500 });
  const { hits, notice } = await results('doctor');
  expect(hits).toHaveLength(1);
  expect(notice).toMatch(/by words alone.*out of order.*PERDURE_EMBEDDING_URL/);
});

test('a missing local model is named, and search goes on', async ({ db, owner }) => {
  const { store, results } = await open(db, owner, { PERDURE_EMBEDDING_MODEL: '/nowhere/small.gguf' });
  await store('The car is blue.');
  const { hits, notice } = await results('car');
  expect(hits).toHaveLength(1);
  expect(notice).toContain('/nowhere/small.gguf does not exist');
});

test('one memory is found among thousands, and a small workspace beside them', async ({ db, owner }) => {
  await using server = await startEmbeddingServer();
  const env = { PERDURE_EMBEDDING_URL: server.url, PERDURE_EMBEDDING_MODEL: 'size-64' };
  const [large, small] = [await open(db, owner), await open(db, owner, env)];
  const many = Array.from({ length: 3000 }, (_, n) => `Service s${n} runs in zone z${n % 7} on tier t${n % 2}.`);
  await large.store(...many);
  expect((await large.find('Which zone does service s1234 run in?'))[0]).toBe(many[1234]);
  expect(await large.find('service')).toHaveLength(10);
  await db.updateTable('passages').set({ embeddedWith: 'size-64' }).execute();
  await small.store('Our service runs in a car.');
  expect(await small.find('automobile')).toEqual(['Our service runs in a car.']);
  await db.deleteFrom('workspaces').where('id', '=', large.actor.workspaceId).execute();
});

test('an edit keeps the history, and a deletion leaves nothing in any table', async ({ db, owner }) => {
  await using server = await startEmbeddingServer();
  const { actor, find, searcher } = await open(db, owner, { PERDURE_EMBEDDING_URL: server.url });
  const add = (text: string) => db.transaction().execute((tx) => addMemory(tx, actor, { text, scope: 'personal' }));
  const { id } = await add('I prefer tabs.');
  expect((await add('i prefer  TABS')).id).toBe(id);
  await db.transaction().execute((tx) => changeMemory(tx, actor, id, { text: 'I prefer spaces.' }));
  expect(await find('tabs')).toEqual([]);
  expect((await listVersions(db, actor, id)).map(({ text }) => text)).toEqual(['I prefer spaces.', 'I prefer tabs.']);

  await embedPassages(searcher, never);
  const left = async () => {
    const shelf = `%${actor.memberId}`;
    const { rows } = await sql<{ name: string }>`
      select 'passages' as name from passages where shelf like ${shelf}
      union select 'postings' from postings where shelf like ${shelf}
      union select 'embeddings' from embeddings where shelf like ${shelf}
      union select 'versions' from memory_versions where memory_id = ${id}
    `.execute(db);
    return rows;
  };
  expect(await left()).toHaveLength(4);
  await db.transaction().execute((tx) => deleteMemory(tx, actor, id));
  expect(await left()).toEqual([]);
});

test('recall gives every pinned memory, and of the relevant ones what fits', async ({ db, owner }) => {
  const { actor, searcher, store, load } = await open(db, owner);
  await store(...Array.from({ length: 30 }, (_, n) => `Release step ${n} needs a review.`), 'Lunch is at noon.');
  await load('- Answer briefly. <!-- pinned -->', 'markdown');
  const recalled = await recall(searcher, actor, { message: 'How do we release?', bytes: 300, waitSeconds: 1 });
  expect(recalled.map(({ text }) => text.split(' ')[0])).toEqual(['Answer', 'Release', 'Release', 'Release']);
  const pins = ['a', 'b', 'c', 'd'].map((letter) => JSON.stringify({ text: letter.repeat(1900), pinned: true }));
  await expect(load(pins.join('\n'))).rejects.toThrow(/Unpin some/);
});

test('a bad import names its line and stores nothing; a good one can be repeated', async ({ db, owner }) => {
  const { load, all } = await open(db, owner);
  const good = '{"text": "Fine", "scope": "workspace", "id": 7}\r\n';
  const bad: [string | Buffer, RegExp][] = [
    [`${good}\n{"text": `, /Line 3: It is not JSON/],
    [`${good}{"text": " "}`, /Line 2: The text is empty/],
    [`${good}{"text": "x", "scope": "team"}`, /Line 2: The scope must be/],
    [`${good}{"text": "x", "scope": "organization"}`, /Line 2: Only the organization's admins/],
    [`${good}[]`, /Line 2: /],
    [`${good}{"text": "${'x'.repeat(2001)}"}`, /Line 2: A memory holds at most 2000/],
    [Buffer.concat([Buffer.from(good), Buffer.from('{"text": "café"}', 'latin1')]), /Line 2: It is not UTF-8/],
    [Buffer.from(good, 'utf16le'), /Line 1: It is not UTF-8/],
    [good + ' '.repeat(32_000_000), /Line 2: Here the file passes 32 MB/],
  ];
  for (const [file, message] of bad) await expect(load(file)).rejects.toThrow(message);
  await expect(load('- One\nprose', 'markdown')).rejects.toThrow(/Line 2: It is neither/);
  expect(await all()).toEqual([]);
  expect(await load(`\uFEFF${good}`)).toEqual({ imported: 1, known: 0 });
  expect(await load(good)).toEqual({ imported: 0, known: 1 });
});

test('a document is found by a passage and by its name, until it is replaced or deleted', async ({ db, owner }) => {
  const { actor, find, results } = await open(db, owner);
  const put = (text: string) => db.transaction().execute((tx) => putDocument(tx, actor, { name: 'handbook.md', text }));
  const { id } = await put(`# Travel\n\n${'Book early. '.repeat(99)}\n\n# Leave\n\nAsk your lead for holidays.`);
  expect((await results('holiday', 'knowledge')).hits).toMatchObject([
    { kind: 'document', title: 'handbook.md', url: expect.stringContaining(`/knowledge/${id}`) },
  ]);
  expect((await put('Nothing is left.')).id).toBe(id);
  expect([await find('holiday', 'knowledge'), await find('handbook', 'knowledge')]).toEqual([[], ['Nothing is left.']]);
  await db.transaction().execute((tx) => deleteDocument(tx, actor, id));
  expect(await find('handbook', 'knowledge')).toEqual([]);
});

const awkward = fc.string({
  unit: fc.constantFrom('a', '中', '😀', ' ', '\n', '\t', '- ', '## Workspace', '. '),
  size: 'medium',
});

test('what is exported imports as it was', async () => {
  const memory = fc.record({
    text: awkward.filter((text) => /\S/.test(text)),
    scope: fc.constantFrom(...MemoryScope.options),
    pinned: fc.boolean(),
  });
  const roundTrip = fc.property(fc.array(memory), fc.constantFrom('jsonl', 'markdown'), (memories, format) => {
    const read = parseMemories(Buffer.from(formatMemories(memories, format)), format);
    expect(read).toHaveLength(memories.length);
    expect(read.map(({ line: _line, ...rest }) => rest)).toEqual(expect.arrayContaining(memories));
  });
  await fc.assert(roundTrip, SEEDED);
});

test('cutting a text loses nothing, and leaves no piece too long or with half a character', async () => {
  const cutting = fc.property(awkward, fc.integer({ min: 1, max: 900 }), (unit, times) => {
    const pieces = cutIntoPassages(unit.repeat(times));
    expect(pieces.join('')).toBe(unit.repeat(times));
    expect(pieces.every((piece) => Buffer.byteLength(piece) <= 1200 && piece.isWellFormed())).toBe(true);
  });
  await fc.assert(cutting, { ...SEEDED, numRuns: 60 });
});

test('facts are read from a reply in a fence, and a bad entry costs only itself', () => {
  const reply = 'Sure:\n```json\n{"facts": [{"text": "A", "replaces": "2"}, {"text": ""}, "B", 7]}\n```';
  expect(readFacts(reply)).toMatchObject([{ text: 'A', replaces: 2 }, { text: 'B' }]);
  expect(readFacts('Nothing to keep.')).toEqual([]);
});
