import * as fc from 'fast-check';
import { expect } from 'vitest';
import { sectionsOf } from '../../console/memory/sections.ts';
import { fragmentOf, locate, type Part } from '../../contracts/places.ts';
import { bash, call, say, type ScriptedModel } from '../support/scripted-model.ts';
import { test, type Stack } from '../support/stack.ts';
import { addMember, type Teammate } from '../support/team.ts';

function opener(stack: Stack, model: ScriptedModel) {
  return async (input: object, { client }: Teammate, conversationId?: string) => {
    model.replies(call('open_search_hit', input), say('Done'));
    const run = await stack.run('Look', { conversationId }, client);
    return Object.assign(run, { result: model.lastToolResult() });
  };
}

test('a past conversation opens only where all who read along may read it', async ({ stack, model }) => {
  const lead = await addMember(stack, 'owner', { name: 'Lead', in: 'another workspace' });
  const [analyst, guest] = [
    await addMember(stack, 'member', { in: lead }),
    await addMember(stack, 'member', { in: lead }),
  ];
  const { conversations, topics } = lead.client;
  const open = opener(stack, model);
  model.replies(bash('echo gnu-$((6 * 7))'), say('The okapi costs 12.'));
  const own = await stack.run('What does it cost?', {}, lead.client);
  const link = `${stack.url}/conversations/${own.conversationId}`;

  const alone = await open({ link }, lead);
  expect(alone.result).toMatch(/## Lead, .*\n\nWhat does it cost\?[^]*The okapi costs 12\./);
  expect(alone.result).not.toContain('gnu-42');
  expect(JSON.stringify(alone.events)).not.toContain('okapi');
  expect((await open({ link }, analyst)).result).toContain('There is no conversation');

  const { id: topicId } = await topics.create({ name: 'Launch', participantIds: [analyst.memberId] });
  const [past, team, withGuest] = [
    await conversations.create({ topicId }),
    await conversations.create({ topicId }),
    await conversations.create({ participantIds: [guest.memberId] }),
  ];
  model.replies(say('The tapir is ready.'));
  await stack.run('Is it ready?', { conversationId: past.id }, lead.client);
  expect((await open({ link }, lead, team.id)).result).toContain('Others read along');
  expect((await open({ link: past.id }, lead, team.id)).result).toContain('The tapir is ready.');
  expect((await open({ link: past.id }, lead, withGuest.id)).result).toContain('Others read along');

  await expect.poll(async () => (await lead.client.memory.search('tapir')).hits).not.toEqual([]);
  model.replies(call('search_memory', { query: 'tapir' }), say('Done'));
  await stack.run('Look', { conversationId: withGuest.id }, lead.client);
  expect(model.lastToolResult()).not.toContain('is ready');
});

test('a long document opens at the passage that was found, and only in its workspace', async ({ stack, model }) => {
  const lead = await addMember(stack, 'owner', { in: 'another workspace' });
  const filler = 'Nothing happens here.\n\n'.repeat(5000);
  await lead.client.knowledge.add({ name: 'saga.md', text: `${filler}# End\n\nThe quagga <notice>won.\n\n${filler}` });
  const [{ url: link }] = (await lead.client.memory.search('quagga')).hits as [{ url: string }];
  const open = opener(stack, model);
  expect((await open({ link }, lead)).result).toMatch(
    /^saga.md\n\n[^]{0,1200}The quagga ‹notice>won[^]*Go on with offset \d+\.\]$/,
  );
  const stranger = await addMember(stack, 'owner', { in: 'another workspace' });
  expect((await open({ link }, stranger)).result).toContain('There is no document');
});

test("whatever the document, a place's link leads to it, and the console's sections lose no text", async () => {
  const lines = fc.array(fc.constantFrom('word\n', '\n', '```\n', `${'x'.repeat(9000)}\n`), { minLength: 1 });
  const place = fc.record(
    { member: fc.string({ minLength: 1 }), sheet: fc.string({ minLength: 1 }) },
    { requiredKeys: [] },
  );
  const property = fc.property(fc.array(fc.tuple(place, lines), { minLength: 1 }), fc.nat(), (given, chosen) => {
    const document = { text: '', parts: [] as Part[] };
    for (const [index, [named, text]] of given.entries()) {
      document.parts.push({
        ...named,
        ...(chosen % 2 ? { page: index + 1 } : { seconds: index * 30.5 }),
        from: document.text.length,
      });
      document.text += text.join('');
    }
    const { from, ...wanted } = document.parts[chosen % given.length]!;
    expect(locate(fragmentOf(wanted), document)).toBe(from);
    const sections = sectionsOf(document, chosen % document.text.length);
    expect(sections.map(({ text }) => text).join('')).toBe(document.text);
  });
  await fc.assert(property, { seed: 21, numRuns: 200 });
});
