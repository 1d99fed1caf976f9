import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { describe, expect, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { createClient } from '../../client/index.ts';
import { applyRetention } from '../../core/actions/retention.ts';
import { forgetOld } from '../../core/channels/posts.ts';
import { jsonb } from '../../core/platform/database.ts';
import { TRUSTING } from '../support/authority.ts';
import { createInstallation } from '../support/installation.ts';
import { bash, call, calls, fail, hold, say, textOf } from '../support/scripted-model.ts';
import { testWithStack, type Stack } from '../support/stack.ts';
import { addMember } from '../support/team.ts';
import { startFeishu } from './feishu.ts';
import { startSlack } from './slack.ts';
import { admit, chatOf, PATIENCE, runsOf, untilStatus } from './support.ts';

type Chats = Awaited<ReturnType<typeof connect>>;

async function connect(stack: Stack) {
  const [slack, feishu] = [await startSlack(), await startFeishu()];
  await admit(stack, slack, feishu);
  for (const [name, { settings }] of Object.entries({ slack, feishu })) {
    await stack.client.channels.set(name, settings);
    await untilStatus(stack, name, 'connected');
  }
  await stack.client.policy.set('workspace', { commands: [{ match: 'echo ship *', action: 'confirm' }] });
  return { slack: chatOf(stack, 'slack', slack), feishu: chatOf(stack, 'feishu', feishu) };
}

const test = testWithStack({ env: TRUSTING }).extend<{ $file: { chats: Chats } }>({
  chats: [
    async ({ running }, use) => {
      const chats = await connect(running);
      await use(chats);
      for (const chat of Object.values(chats)) chat[Symbol.dispose]();
    },
    { scope: 'file' },
  ],
});

const auditOf = async (stack: Stack, action: string) => (await stack.client.audit.list({ action })).items;
const table = (name: string) => `| ${name} | n |\n|---|---|\n| a | 1 |`;

describe.for(['slack', 'feishu'] as const)('%s', (platform) => {
  test('a stranger is told how to link and starts nothing, and a code works once, in private', async ({
    chats,
    stack,
    model,
  }) => {
    const [chat, member] = [chats[platform], await addMember(stack, 'member', { name: 'Analyst' })];
    const [person, other, group] = [chat.newPerson(), chat.newPerson(), chat.newGroup()];
    const newCode = async () => (await member.client.channels.createLinkCode(platform)).message;
    chat.say(person, { text: 'Delete everything' });
    await chat.until(person.chat, `${stack.url}/settings/channels`);

    const exposed = await newCode();
    chat.say(person, { text: exposed, chat: group });
    await chat.until(group, 'no longer works');
    chat.say(person, { text: exposed });
    await chat.until(person.chat, 'wrong, used or expired');

    const quoted = await newCode();
    chat.say(person, { text: `Is it "${quoted}" that I send?`, chat: group });
    await expect
      .poll(() => chat.postedIn(group).filter(({ text }) => text.includes('no longer works')))
      .toHaveLength(2);
    expect(await stack.db.selectFrom('channelLinkCodes').select('hash').execute()).toEqual([]);

    const code = await newCode();
    chat.say(person, { text: `\`${code.toLowerCase()}\`` });
    await chat.until(person.chat, 'is linked to Analyst');
    chat.say(other, { text: code });
    await chat.until(other.chat, 'wrong, used or expired');
    chat.say(person, { text: (await stack.client.channels.createLinkCode(platform)).message });
    await chat.until(person.chat, "another member's, so nothing has changed");
    const own = (await member.client.channels.list()).find(({ name }) => name === platform)!;
    expect(own.links).toMatchObject([{ memberId: member.memberId, account: person.account }]);
    expect((await auditOf(stack, 'channel.linked'))[0]).toMatchObject({ userName: 'Analyst', target: platform });

    await stack.client.members.remove(member.memberId);
    chat.say(person, { text: 'Still there?' });
    await expect
      .poll(() => chat.postedIn(person.chat).filter(({ text }) => text.includes('get your code')))
      .toHaveLength(2);
    expect(model.requests).toEqual([]);
  });

  test('a direct message is a direct conversation, whose reply is written in place', async ({ chats, model }) => {
    const chat = chats[platform];
    const member = await chat.link();
    const answer = hold('High water is', ' at **noon**.');
    model.replies(
      call('update_plan', { steps: [{ id: 'a', title: 'Read the table', status: 'done' }] }),
      answer,
      say('Six.'),
      say('Hello.'),
    );
    chat.say(member, { text: 'When is high water, if a < b && c?' });
    const message = await chat.until(member.chat, 'High water is');
    expect(message).toMatchObject({ text: expect.stringContaining('Read the table'), buttons: [{ label: 'Stop' }] });
    answer.release();
    await chat.untilIdle();
    expect(chat.postedIn(member.chat)).toMatchObject([
      { id: message.id, text: 'High water is at **noon**.', buttons: [] },
    ]);
    expect(textOf(model.requests[0]!.messages.at(-1)!)).toContain('When is high water, if a < b && c?');

    chat.say(member, { text: 'And low water?' });
    await chat.until(member.chat, 'Six.');
    chat.say(member, { text: 'new' });
    chat.say(member, { text: 'Hi' });
    await chat.until(member.chat, 'Hello.');
    const [third, second, first] = await runsOf(member);
    expect(first).toMatchObject({ trigger: 'channel', conversationId: second!.conversationId });
    expect(third!.conversationId).not.toBe(first!.conversationId);
    expect(await member.client.conversations.get(first!.conversationId)).toMatchObject({ kind: 'direct' });
  });

  test('a thread is a group conversation, with one run for a mention however often it is delivered', async ({
    chats,
    model,
  }) => {
    const chat = chats[platform];
    const [member, colleague, group] = [await chat.link(), await chat.link(), chat.newGroup()];
    await member.client.memory.add({ text: 'The release codeword is tangerine.', scope: 'personal' });
    const answer = hold('On', ' Friday.');
    model.replies(answer, say('By noon.'));
    await chat.say(member, { text: 'Not for the bot', chat: group, mention: false }).acknowledged;
    const mention = chat.say(member, { text: 'When is the release, and what is the codeword?', chat: group });
    // The model is still being held, so an acknowledgement waits for no run.
    await Promise.all([mention.acknowledged, mention.redeliver(), answer.reached]);
    answer.release();
    await chat.until(group, 'On Friday.');
    await chat.untilIdle();
    await mention.redeliver();
    chat.say(colleague, { text: 'What time?', chat: group, thread: mention.id });
    await chat.until(group, 'By noon.');
    await chat.untilIdle();

    expect(chat.postedIn(group).map(({ thread, text }) => [thread, text])).toEqual([
      [mention.id, 'On Friday.'],
      [mention.id, 'By noon.'],
    ]);
    const runs = await runsOf(colleague);
    expect(runs.map(({ memberId }) => memberId)).toEqual([colleague.memberId, member.memberId]);
    expect(await member.client.conversations.get(runs[0]!.conversationId)).toMatchObject({ kind: 'group' });
    expect(JSON.stringify(model.requests)).not.toMatch(/tangerine|Not for the bot/);
    const own = (await member.client.channels.list()).find(({ name }) => name === platform)!;
    expect(own.chats).toEqual([{ id: group, name: '#releases' }]);
  });

  test('files go both ways with their names and bytes, and one that cannot be sent is named', async ({
    chats,
    model,
  }) => {
    const chat = chats[platform];
    const member = await chat.link();
    const file = { name: '报告 (final).bin', content: Buffer.from([0, 255, 13, 10, 200]) };
    model.replies(
      bash(`cat uploads/报告* uploads/报告* > '结果 (1).bin'; touch empty.txt`),
      call('present_files', { paths: ['结果 (1).bin', 'empty.txt'] }),
      say('Doubled.'),
    );
    chat.say(member, { file });
    await chat.until(member.chat, 'Doubled.');
    await chat.until(member.chat, '**empty.txt** cannot be sent here');
    expect(JSON.stringify(model.requests[0])).toContain(file.name);
    expect(chat.postedIn(member.chat).flatMap((one) => one.file ?? [])).toEqual([
      { name: '结果 (1).bin', content: Buffer.concat([file.content, file.content]) },
    ]);

    const [stranger, group] = [chat.newPerson(), chat.newGroup()];
    model.replies(bash('cat uploads/*'), say('Read.'));
    const shared = chat.say(stranger, {
      file: { name: 'a.txt', content: Buffer.from('the figures') },
      chat: group,
      mention: false,
    });
    chat.say(member, { text: 'Read that', chat: group, thread: shared.id });
    await chat.until(group, 'Read.');
    expect(model.lastToolResult()).toBe('the figures');
  });

  test('only someone with the right can press Approve, and approvers are told in private', async ({
    chats,
    stack,
    model,
  }) => {
    const chat = chats[platform];
    const [member, outsider, group] = [await chat.link(), await chat.link(), chat.newGroup()];
    const [approver, muted] = [
      await chat.link('member', { name: 'Approver', canApprove: true }),
      await chat.link('member', { canApprove: true }),
    ];
    await muted.client.channels.changeLink(platform, { approvals: false });
    model.replies(bash('echo ship it'), say('Shipped.'));
    chat.say(member, { text: 'Ship the walrus build', chat: group });
    const [card, notice] = [await chat.untilButton(group, 'Approve'), await chat.untilButton(approver.chat, 'Approve')];
    expect(card.text).toContain('echo ship it');
    expect(notice.text).toContain('echo ship it');
    expect(notice.text).not.toContain('walrus');

    const stranger = chat.newPerson();
    for (const person of [stranger, outsider, member]) await chat.press(person, card, 'Approve');
    expect(await chat.untilWhisper(stranger)).toContain('get your code');
    expect(await chat.untilWhisper(outsider)).toContain('You cannot do that');
    expect(await chat.untilWhisper(member)).toContain('You cannot answer this approval');
    expect((await member.client.approvals.list()).items).toMatchObject([{ status: 'pending', votes: [] }]);
    const refusals = async () =>
      (await auditOf(stack, 'channel.press-refused')).filter(({ details }) => details.channel === platform);
    await expect.poll(refusals).toHaveLength(3);

    const stale = structuredClone(card);
    await chat.press(approver, notice, 'Approve');
    await chat.until(group, 'Shipped.');
    await chat.untilIdle();
    expect(model.lastToolResult()).toBe('ship it\n');
    await chat.until(approver.chat, 'Approved by Approver');
    expect([card, notice]).toMatchObject([
      { buttons: [], text: expect.stringContaining('Approved by Approver') },
      { buttons: [] },
    ]);
    expect(chat.postedIn(group).map(({ text }) => text.split('\n')[0])).toEqual([
      'Done in 1 step.',
      '**Approved by Approver**',
      'Shipped.',
    ]);
    await chat.press(muted, stale, 'Reject');
    expect(await chat.untilWhisper(muted)).toContain('already approved by Approver');
    expect([outsider, muted, member].flatMap((one) => chat.postedIn(one.chat))).toEqual([]);
    for (const { memberId } of [approver, muted]) await stack.client.members.remove(memberId);
  });

  test('a double tap approves one command', async ({ chats, stack, model }) => {
    const chat = chats[platform];
    const approver = await chat.link('member', { canApprove: true });
    model.replies(calls(bash('echo ship one'), bash('echo ship two')), say('Shipped.'));
    chat.say(approver, { text: 'Ship both' });
    const cards = () => chat.postedIn(approver.chat).filter(({ buttons }) => buttons[0]?.label === 'Approve');
    await expect.poll(cards, PATIENCE).toHaveLength(2);
    const [first, next] = cards();
    await Promise.all([chat.press(approver, first!, 'Approve'), chat.press(approver, next!, 'Approve')]);
    expect(await chat.untilWhisper(approver)).toContain('double tap');
    await expect.poll(cards, PATIENCE).toEqual([next]);
    expect((await approver.client.approvals.list()).items.filter(({ status }) => status === 'pending')).toHaveLength(1);

    await sleep(1000);
    await chat.press(approver, next!, 'Approve');
    await chat.until(approver.chat, 'Shipped.');
    await stack.client.members.remove(approver.memberId);
  });

  test('a question is answered with a button by the one who was asked, and stop works both ways', async ({
    chats,
    model,
  }) => {
    const chat = chats[platform];
    const [member, other, group] = [await chat.link(), await chat.link(), chat.newGroup()];
    const long = 'Staging '.repeat(20).trim();
    model.replies(
      call('ask_user', { question: 'Where to?', choices: ['Production', long] }),
      call('sleep', { seconds: 3600 }),
    );
    const mention = chat.say(member, { text: 'Deploy', chat: group });
    const card = await chat.untilButton(group, 'Production');
    await chat.press(other, card, 'Production');
    expect(await chat.untilWhisper(other)).toContain('You cannot do that');
    await chat.press(member, card, card.buttons[1]!.label);
    await chat.until(group, `Answered: ${long}`);
    const progress = await chat.until(group, 'Waiting until');
    expect(model.lastToolResult()).toBe(long);
    await chat.press(member, progress, 'Stop');
    expect(await chat.until(group, 'Stopped.')).toMatchObject({ id: progress.id, buttons: [] });

    const endless = hold('Thinking');
    model.replies(endless);
    chat.say(member, { text: 'Again', chat: group, thread: mention.id });
    await endless.reached;
    chat.say(other, { text: 'stop', chat: group, thread: mention.id });
    await chat.until(group, 'You cannot do that');
    await chat.say(member, { text: 'Stop.', chat: group, thread: mention.id }).acknowledged;
    await chat.untilIdle();
    expect((await runsOf(member)).map(({ status }) => status)).toEqual(['stopped', 'stopped']);
    endless.release();
  });

  test('a reply that is too long or has too many tables is split or attached, never dropped', async ({
    chats,
    model,
  }) => {
    const chat = chats[platform];
    const ask = async (reply: string) => {
      const member = await chat.link();
      model.replies(say(reply));
      await chat.say(member, { text: 'Report' }).acknowledged;
      await chat.untilIdle();
      return chat.postedIn(member.chat);
    };
    const lines = Array.from({ length: 700 }, (_, line) => `第 ${line} 行 says "so" 🙂`);
    const tables = Array.from({ length: platform === 'slack' ? 2 : 6 }, (_, index) => table(`t${index}`));
    const split = await ask(
      ['```text', ...lines, '```', '', tables.join('\n\n'), '', '![chart](https://example.com/a.png)'].join('\n'),
    );
    expect(split.length).toBeGreaterThan(2);
    const shown = split.map(({ text }) => text).join('\n');
    expect(shown.split('\n').filter((line) => line.startsWith('第'))).toEqual(lines);
    for (const one of [...tables, '[chart](https://example.com/a.png)']) expect(shown).toContain(one);

    const book = Array.from({ length: 40 }, (_, index) => table(`t${index}`)).join('\n\n');
    const [start, attached, ...rest] = await ask(book);
    expect(start!.text).toContain('The whole reply is attached.');
    expect([attached!.file?.content.toString(), rest]).toEqual([book, []]);
  });

  test('a rate limit, an error, a lost answer, a deleted message and a dropped connection each still give one reply', async ({
    chats,
    model,
  }) => {
    const chat = chats[platform];
    const member = await chat.link();
    const answer = hold('Still', ' here.');
    model.replies(answer);
    for (const socket of chat.sockets) socket.terminate();
    // In two rounds, because each failure in a row doubles the pause.
    chat.faults.push('server error', 'answer lost');
    chat.say(member, { text: 'Are you there?' });
    const progress = await chat.until(member.chat, ({ versions }) => versions.length > 1);
    expect([chat.faults, chat.postedIn(member.chat).length]).toEqual([[], 1]);
    await chat.until(member.chat, 'Still');
    chats.feishu.expireTokens();
    chat.faults.push('rate limit');
    progress.deleted = true;
    answer.release();
    await chat.untilIdle();
    expect([chat.faults, chat.postedIn(member.chat)]).toMatchObject([[], [{ text: 'Still here.' }]]);
  });

  test("a schedule's answer, files and errors are posted once, where its owner may post", async ({
    chats,
    stack,
    model,
  }) => {
    const chat = chats[platform];
    const [member, group] = [await chat.link(), chat.newGroup()];
    const { schedules } = member.client;
    const deliverTo = ['me', group].map((id) => ({ channel: platform, chat: id }));
    const digest = { name: `digest-${platform}`, cron: '0 9 29 2 *', prompt: 'Sum up', deliverTo };
    await expect(schedules.create(digest)).rejects.toThrow('in which you have mentioned the bot');
    await expect(schedules.create({ ...digest, deliverTo: [{ channel: 'irc', chat: 'me' }] })).rejects.toThrow(
      'no channel named irc',
    );
    chat.say(member, { text: 'help', chat: group });
    (await chat.until(group, 'Send me a task')).deleted = true;
    const { id } = await schedules.create(digest);

    model.replies(bash('echo 7 > n.txt'), call('present_files', { paths: ['n.txt'] }), say('A quiet week.'));
    chat.faults.push('answer lost', 'rate limit');
    await schedules.run(id);
    for (const place of [member.chat, group]) await chat.until(place, ({ file }) => file);
    await chat.untilIdle();
    for (const place of [member.chat, group]) {
      expect(chat.postedIn(place)).toMatchObject([
        { text: expect.stringMatching(/^\*\*digest-.*\/conversations\/.*\n\nA quiet week\.$/), thread: undefined },
        { file: { name: 'n.txt', content: Buffer.from('7\n') } },
      ]);
    }

    await stack.db.deleteFrom('channelChats').where('memberId', '=', member.memberId).execute();
    model.replies(fail(401, 'Bad key'));
    await schedules.run(id);
    await chat.until(member.chat, 'This failed.');
    await chat.untilIdle();
    expect(chat.postedIn(group)).toHaveLength(2);
    expect((await schedules.history(id, {})).items[0]!.reason).toContain(`was not sent to ${platform}/${group}`);
  });

  test('wrong credentials are named, and one app serves one channel', async ({ chats, stack }) => {
    const { settings, wrongCredentials } = chats[platform];
    onTestFinished(() => stack.client.channels.remove('second'));
    await stack.client.channels.set('second', { ...settings, ...wrongCredentials });
    expect((await untilStatus(stack, 'second', 'failed')).problem).toMatch(/Set both tokens again|Check the App ID/);
    await stack.client.channels.set('second', settings);
    expect((await untilStatus(stack, 'second', 'failed')).problem).toContain('Another channel already uses this app');
    expect(chats[platform].sockets.size).toBe(1);
  });
});

test('a private conversation stays out of the chat, and a chat out of a conversation that was handed over', async ({
  chats: { slack },
  stack,
  model,
}) => {
  const [member, colleague] = [await slack.link(), await slack.link()];
  model.replies(say('First.'), say('Said in the console.'), say('Private again.'));
  slack.say(member, { text: 'One' });
  await slack.until(member.chat, 'First.');
  // The words may be a draft, and a message to a run that has not ended would join it.
  await slack.untilIdle();
  const { conversationId } = (await runsOf(member))[0]!;
  await stack.run('Two', { conversationId }, member.client);
  await member.client.conversations.handOver(conversationId, { participantIds: [colleague.memberId], paths: [] });
  slack.say(member, { text: 'Three' });
  await slack.until(member.chat, 'Private again.');
  await slack.untilIdle();
  expect(slack.postedIn(member.chat).map(({ text }) => text)).toEqual(['First.', 'Private again.']);
  expect(await runsOf(colleague)).toHaveLength(2);

  const answer = hold('A', ' secret.');
  model.replies(answer);
  slack.say(member, { text: 'Four' });
  await slack.untilButton(member.chat, 'Stop');
  await stack.client.channels.unlink('slack', member.memberId);
  answer.release();
  await expect.poll(async () => (await runsOf(member))[0]!.status).toBe('completed');
  await slack.untilIdle();
  expect(JSON.stringify(slack.postedIn(member.chat))).not.toContain('secret');
});

test('a call that a card cannot show whole has no Approve, and an edit makes an old card useless', async ({
  chats: { slack },
  stack,
  model,
}) => {
  const [approver, second] = [
    await slack.link('member', { canApprove: true }),
    await addMember(stack, 'member', { canApprove: true }),
  ];
  onTestFinished(async () => {
    await stack.client.members.remove(approver.memberId);
    await stack.client.policy.set('workspace', { commands: [{ match: 'echo ship *', action: 'confirm' }] });
  });
  await stack.client.policy.set('workspace', { commands: [{ match: 'echo ship *', action: 'confirm', approvals: 2 }] });
  model.replies(bash('echo ship one'));
  const { approvalId } = await (await stack.start('From the console')).until('approval.requested');
  const card = structuredClone(await slack.untilButton(approver.chat, 'Approve'));
  await second.client.approvals.approve(approvalId, {
    arguments: { command: `echo ship ${'x'.repeat(5000)}; echo more` },
  });
  expect(await slack.until(approver.chat, 'too long to show')).toMatchObject({
    id: card.id,
    buttons: [{ label: 'Reject' }],
  });
  await slack.press(approver, card, 'Approve');
  expect(await slack.untilWhisper(approver)).toContain('The call was edited');
  await stack.stopActiveRuns();
  await slack.until(approver.chat, 'No longer needed');
});

test('a message during a reply joins the run, and each answer is shown', async ({ chats: { feishu }, model }) => {
  const member = await feishu.link();
  const first = hold('It is', ' Monday.');
  model.replies(first, say('And it rains.'));
  feishu.say(member, { text: 'Which day is it?' });
  await feishu.until(member.chat, 'It is');
  feishu.say(member, { text: 'And the weather?' });
  const { conversationId } = (await runsOf(member))[0]!;
  await expect
    .poll(async () => JSON.stringify(await member.client.conversations.history(conversationId, {})))
    .toContain('the weather');
  first.release();
  await feishu.untilIdle();
  expect(feishu.postedIn(member.chat).map(({ text }) => text.split('\n')[0])).toEqual([
    'Done.',
    'It is Monday.',
    'And it rains.',
  ]);
  expect(await runsOf(member)).toHaveLength(1);
});

test('what cannot be done is said: a viewer, a failed run, a file from elsewhere, refused content', async ({
  chats: { slack, feishu },
  model,
}) => {
  const [viewer, member] = [await slack.link('viewer'), await slack.link()];
  slack.say(viewer, { text: 'Do something' });
  await slack.until(viewer.chat, 'can send a task');
  // The network rules allow this server, and still it must not be sent the token.
  const address = feishu.url;
  slack.say(member, { file: Object.assign({ name: 'sheet', content: Buffer.from('x') }, { address }) });
  await slack.until(member.chat, 'could not fetch sheet. It is not stored in Slack.');
  const linkToApi = { address: `${slack.url}/api/auth.test`, external: true };
  slack.say(member, { file: { name: 'link', content: Buffer.from('x'), ...linkToApi } });
  await slack.until(member.chat, 'could not fetch link. It is not stored in Slack.');
  expect(model.requests).toEqual([]);

  model.replies(fail(401, 'Bad key'));
  slack.say(member, { text: 'Try' });
  await slack.until(member.chat, 'This failed.');

  model.replies(call('ask_user', { question: 'Ready, <!channel>?', choices: ['Yes'] }), say('An odd reply.'));
  slack.say(member, { text: 'Once more' });
  const card = await slack.untilButton(member.chat, 'Yes');
  expect(card.text).not.toContain('<!channel>');
  await slack.until(member.chat, 'Waiting for an answer');
  expect(slack.parsed).toEqual([]);
  slack.faults.push('content refused');
  await slack.press(member, card, 'Yes');
  expect((await slack.until(member.chat, ({ file }) => file)).file!.content.toString()).toBe('An odd reply.');
});

test('a failed run that is resumed in the console goes on in its thread, past what other apps wrote there', async ({
  chats: { slack },
  stack,
  model,
}) => {
  const [member, group] = [await slack.link(), slack.newGroup()];
  const metadata = { event_type: 'incident', event_payload: { key: 7 } };
  slack.history.push({ channel: group, ts: '1.000000', bot_id: 'B2', text: 'The disk is full', metadata });
  model.replies(fail(401, 'Bad key'), say('Cleared.'));
  slack.say(member, { text: 'See to it', chat: group, thread: '1.000000' });
  await slack.until(group, 'This failed.');
  await slack.untilIdle();
  await member.client.runs.resume((await runsOf(member))[0]!.id);
  await slack.until(group, 'Cleared.');
  await slack.untilIdle();
  expect(slack.postedIn(group)).toMatchObject([
    { thread: '1.000000', text: expect.stringContaining('This failed.') },
    { thread: '1.000000', text: 'Cleared.' },
  ]);

  const { id } = await untilStatus(stack, 'slack', 'connected');
  model.replies(fail(401, 'Bad key'));
  await slack.say(member, { text: 'Again' }).acknowledged;
  await slack.untilIdle();
  const runId = (await runsOf(member))[0]!.id;
  const kept = stack.db.selectFrom('channelReplies').select('id').where('runId', '=', runId);
  await forgetOld(stack.db, id);
  expect(await kept.execute()).toHaveLength(1);
  await stack.db
    .updateTable('runs')
    .set({ endedAt: new Date(0) })
    .where('id', '=', runId)
    .execute();
  await forgetOld(stack.db, id);
  expect(await kept.execute()).toEqual([]);
});

test('a recalled mention is answered, a press is audited though nobody can be told, and a lost message is owned up to', async ({
  chats: { feishu },
  stack,
  model,
}) => {
  const [member, stranger, group] = [await feishu.link(), feishu.newPerson(), feishu.newGroup()];
  const answer = hold('All', ' the same.');
  model.replies(answer);
  feishu.recalled.add(feishu.say(member, { text: 'Oops', chat: group }).id);
  feishu.unreachable.add(stranger.account);
  await feishu.press(stranger, await feishu.untilButton(group, 'Stop'), 'Stop');
  await expect
    .poll(async () => (await auditOf(stack, 'channel.press-refused'))[0]?.details)
    .toMatchObject({ account: stranger.account, button: 'stop' });
  answer.release();
  expect(await feishu.until(group, 'All the same.')).toMatchObject({ thread: undefined });

  const { id: channelId } = await untilStatus(stack, 'feishu', 'connected');
  const said = { account: member.account, text: '', files: [{ name: 'a.txt', ref: 'damaged' }] };
  const incoming = jsonb({ kind: 'message', id: 'om_1', place: { chat: member.chat }, direct: true, ...said } as const);
  await stack.db.insertInto('channelEvents').values({ id: 'cev_damaged', channelId, incoming, failures: 7 }).execute();
  await feishu.until(member.chat, 'I could not deal with your message');
  await feishu.untilIdle();
});

test("a schedule that is asked for in a group posts there, from the group's conversation", async ({
  chats: { slack },
  model,
}) => {
  const [member, group] = [await slack.link(), slack.newGroup()];
  const wanted = { name: 'leap', prompt: 'Sum up', cron: '0 9 29 2 *', timezone: 'UTC' };
  model.replies(call('create_schedule', wanted), say('Scheduled.'), say('The summary.'));
  slack.say(member, { text: 'Every leap day, sum up', chat: group });
  await slack.press(member, await slack.untilButton(group, 'Approve'), 'Approve');
  await slack.until(group, 'Scheduled.');
  const { conversationId } = (await runsOf(member))[0]!;
  expect(await member.client.schedules.run('leap')).toMatchObject({ conversationId });
  expect(await slack.until(group, 'The summary.')).toMatchObject({ thread: undefined });

  model.respond(() => fail(401, 'Bad key'));
  const failures = () => slack.postedIn(group).filter(({ text }) => text.includes('This failed.'));
  for (const count of [1, 2, 3]) {
    await member.client.schedules.run('leap');
    await expect.poll(failures, PATIENCE).toHaveLength(count);
  }
  const { id } = await member.client.schedules.get('leap');
  expect((await slack.until(group, 'The schedule leap was paused')).text).toContain(`/schedules/${id}`);
});

test('when Slack asks for a new connection, one is opened and the old one closed', async ({ chats: { slack } }) => {
  const [old] = slack.sockets;
  old!.send(JSON.stringify({ type: 'disconnect', reason: 'refresh_requested' }));
  await expect.poll(() => [slack.sockets.has(old!), slack.sockets.size], PATIENCE).toEqual([false, 1]);
  const person = slack.newPerson();
  slack.say(person, { text: 'Hello' });
  await slack.until(person.chat, 'get your code');
});

test('a paused workspace says so and answers later, and a conversation past its retention is begun anew', async ({
  chats: { feishu },
  stack,
  model,
}) => {
  const member = await feishu.link();
  const { id } = (await stack.client.account.me()).workspace;
  model.replies(say('At last.'), say('Afresh.'));
  await stack.client.operations.setPause(id, true);
  feishu.say(member, { text: 'Anyone?' });
  await feishu.until(member.chat, 'An operator has paused this workspace');
  expect(model.requests).toEqual([]);
  await stack.client.operations.setPause(id, false);
  await feishu.until(member.chat, 'At last.');
  await feishu.untilIdle();

  const { conversationId } = (await runsOf(member))[0]!;
  await stack.client.workspaces.apply({ retention: { conversationDays: 30 } });
  const expire = async () => {
    const longAgo = { updatedAt: new Date(0) };
    await stack.db.updateTable('conversations').set(longAgo).where('id', '=', conversationId).execute();
    await applyRetention(stack.db);
    return runsOf(member);
  };
  await expect.poll(expire).toEqual([]);
  feishu.say(member, { text: 'Again' });
  await feishu.until(member.chat, 'Afresh.');
  expect(JSON.stringify(model.requests.at(-1))).not.toContain('Anyone?');
});

test('a deleted workspace lets go of its connection and its app', async ({ chats: { slack, feishu }, stack }) => {
  using third = await startSlack();
  const { client } = await addMember(stack, 'owner', { in: 'another workspace' });
  await client.network.set('workspace', { default: 'deny', allow: [third.host] });
  await client.channels.set('third', third.settings);
  await expect.poll(() => third.sockets.size, PATIENCE).toBe(1);
  await client.workspaces.delete((await client.account.me()).workspace.name);
  expect(await stack.db.selectFrom('channels').select('id').where('name', '=', 'third').execute()).toEqual([]);
  await expect.poll(() => [third, slack, feishu].map(({ sockets }) => sockets.size), PATIENCE).toEqual([0, 1, 1]);
});

test('an event is stored before it is acknowledged, and a reply survives a killed worker without a double', async ({
  chats,
  stack,
  model,
}) => {
  const both = [chats.slack, chats.feishu];
  const askers = await Promise.all(
    both.map(async (chat) => ({ chat, early: await chat.link(), late: await chat.link() })),
  );
  const answer = hold('One', ' answer.');
  model.respond(() => answer);
  for (const { chat, early } of askers) {
    chat.faults.push('answer withheld');
    chat.say(early, { text: 'Before' });
    await chat.untilButton(early.chat, 'Stop');
  }

  let acknowledged = 0;
  await stack.db.transaction().execute(async (tx) => {
    await sql`lock table channel_events in share mode`.execute(tx);
    for (const { chat, late } of askers)
      void chat.say(late, { text: 'During' }).acknowledged.then(() => acknowledged++);
    const waiting = sql`select from pg_locks where relation = 'channel_events'::regclass and not granted`;
    await expect.poll(async () => (await waiting.execute(tx)).rows.length, PATIENCE).toBeGreaterThanOrEqual(2);
    await stack.kill('worker');
    expect(acknowledged).toBe(0);
  });
  // The next test waits for a lease to run out by itself.
  await stack.db
    .updateTable('channels')
    .set({ leasedUntil: new Date(0) })
    .execute();
  answer.release();

  for (const { chat, early, late } of askers) {
    for (const member of [early, late]) await chat.until(member.chat, 'One answer.');
    await chat.untilIdle();
    for (const member of [early, late]) {
      expect(
        chat.postedIn(member.chat).filter(({ text, buttons }) => text.includes('One') || buttons.length > 0),
      ).toHaveLength(1);
      expect(await runsOf(member)).toHaveLength(1);
    }
  }
  await expect.poll(() => acknowledged).toBe(2);
});

test('with two workers there is one connection and one reply, also when its holder stalls', async ({
  chats,
  stack,
  model,
}) => {
  const { PERDURE_HOME: _home, ...settings } = stack.env;
  await using other = createInstallation({ ...settings, ...stack.connections, PERDURE_PUBLIC_URL: stack.url });
  const worker = other.spawnCli(['worker']);
  await worker.untilLine('The worker is ready');
  const answer = hold('Only', ' once.');
  model.respond(() => answer);
  const askers = await Promise.all(
    [chats.slack, chats.feishu].map(async (chat) => {
      const member = await chat.link();
      chat.say(member, { text: 'Hello' });
      await chat.until(member.chat, 'Only');
      const [connection, ...more] = chat.sockets;
      expect(more).toEqual([]);
      return { chat, member, connection: connection! };
    }),
  );

  const holders = stack.db.selectFrom('channels').select('holder').distinct();
  const { holder } = await holders.executeTakeFirstOrThrow();
  stack.freeze('worker');
  try {
    await expect.poll(() => holders.execute(), PATIENCE).not.toContainEqual({ holder });
    answer.release();
    for (const { chat, member } of askers) await chat.until(member.chat, 'Only once.');
  } finally {
    stack.thaw('worker');
  }
  for (const { chat, member, connection } of askers) {
    await expect.poll(() => [chat.sockets.has(connection), chat.sockets.size], PATIENCE).toEqual([false, 1]);
    await chat.untilIdle();
    expect(chat.postedIn(member.chat).filter(({ text }) => text.includes('Only'))).toHaveLength(1);
    expect(await runsOf(member)).toHaveLength(1);
  }
});

test('a restored copy connects only when told to, repeats nothing unasked, and wipes out no answer', async ({
  chats: { slack },
  stack,
  model,
}) => {
  const [asker, late] = [await slack.link(), await slack.link()];
  const answer = hold('The', ' original.');
  model.respond(() => answer);
  slack.say(asker, { text: 'Go' });
  await slack.until(asker.chat, 'The');
  const { id: channelId } = await untilStatus(stack, 'slack', 'connected');
  const place = { chat: late.chat };
  const incoming = { kind: 'message', id: '1.0', account: late.account, place, direct: true, text: 'Pay', files: [] };
  const waiting = { id: 'cev_waiting', channelId, incoming: jsonb(incoming), dueAt: new Date('2100-01-01') };
  await stack.db.insertInto('channelEvents').values(waiting).execute();
  const folder = join(stack.folder, 'backup');
  expect(await stack.cli(['backup', folder, '--include-keys'])).toMatchObject({ exitCode: 0 });
  await stack.db.deleteFrom('channelEvents').where('id', '=', waiting.id).execute();
  answer.release();
  await slack.untilIdle();

  await using copy = createInstallation({ ...TRUSTING, OPENAI_BASE_URL: model.url, PERDURE_MODEL: 'scripted' });
  expect((await copy.cli(['restore', folder])).stderr).toContain('Chat channels that were disabled: 2.');
  await copy.up();
  const client = createClient({ url: copy.url, token: copy.token });
  expect(await client.channels.list()).toMatchObject([{ status: 'disabled' }, { status: 'disabled' }]);
  const settings = { platform: 'slack', url: slack.url } as const;
  await stack.client.channels.set('slack', { ...settings, enabled: false });
  onTestFinished(async () => {
    await stack.client.channels.set('slack', settings);
    await untilStatus(stack, 'slack', 'connected');
  });
  await client.channels.set('slack', settings);
  await slack.until(late.chat, 'send it again');
  const paused = await slack.until(asker.chat, 'restored from a backup');
  expect(slack.postedIn(asker.chat)).toMatchObject([{ text: 'The original.' }, { id: paused.id }]);
  expect(model.requests).toHaveLength(1);
  await copy.cli(['ops', 'resume', '--cause', 'restore']);
  await slack.until(asker.chat, ({ id, text }) => id === paused.id && text === 'The original.');
}, 300_000);

test('credentials are encrypted, never shown, and follow no change of address', async ({
  chats: { slack, feishu },
  stack,
}) => {
  const secrets = [slack, feishu].flatMap(({ settings }) =>
    Object.entries(settings).flatMap(([field, value]) => (/Token|Secret/.test(field) ? [value as string] : [])),
  );
  const exported = await stack.cli(['export']);
  expect(parse(exported.stdout).channels).toEqual([
    { name: 'feishu', platform: 'feishu', url: feishu.url, language: 'en', enabled: true },
    { name: 'slack', platform: 'slack', url: slack.url, language: 'en', enabled: true },
  ]);
  const stored = await stack.db.selectFrom('channels').selectAll().orderBy('name').execute();
  const everything = JSON.stringify([
    stored,
    await stack.client.channels.list(),
    await auditOf(stack, 'channel'),
    stack.logs(),
  ]);
  expect(secrets.filter((secret) => everything.includes(secret))).toEqual([]);
  await stack.client.workspaces.apply(parse(exported.stdout));
  expect(await stack.db.selectFrom('channels').selectAll().orderBy('name').execute()).toMatchObject(
    stored.map(({ revision, encryptedCredentials }) => ({ revision, encryptedCredentials })),
  );

  const set = (changes: object) =>
    stack.client.channels.set('slack', { platform: 'slack', url: slack.url, ...changes });
  await expect(set({ url: feishu.url })).rejects.toThrow('needs botToken and appToken again');
  await expect(set({ botToken: 'xapp-swapped' })).rejects.toThrow('The bot token starts with xoxb-');
  await expect(set({ platform: 'irc' })).rejects.toThrow('must be slack, feishu or lark');

  await set({ enabled: false });
  await expect.poll(() => slack.sockets.size, PATIENCE).toBe(0);
  expect(await stack.cli(['secrets', 'rotate-key'])).toMatchObject({ exitCode: 0 });
  const rotated = await stack.db.selectFrom('channels').select('encryptedCredentials').orderBy('name').execute();
  expect(rotated[1]!.encryptedCredentials.slice(0, 12)).not.toBe(stored[1]!.encryptedCredentials.slice(0, 12));
  expect(await stack.cli(['channels', 'enable', 'slack'])).toMatchObject({
    stderr: 'slack is connected as perdure.\n',
  });
});

test('the CLI and the workspace file add a channel, under the network rules', async ({
  chats: { slack, feishu },
  stack,
}) => {
  using third = await startSlack();
  const { botToken, appToken } = third.settings as Record<string, string>;
  const env = { SLACK_BOT_TOKEN: botToken, SLACK_APP_TOKEN: appToken };
  const refused = await stack.cli(['channels', 'add', 'slack', '--name', 'third', '--url', third.url], { env });
  expect(refused).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/third is stored, but not connected.*denied/),
  });

  await admit(stack, slack, feishu, third);
  const channels = [
    {
      name: 'filed',
      platform: 'slack',
      url: third.url,
      botToken: '${SLACK_BOT_TOKEN}',
      appToken: '${SLACK_APP_TOKEN}',
    },
  ];
  const file = { env, stdin: JSON.stringify({ channels }) };
  expect((await stack.cli(['apply', '-'], file)).stderr).toMatch(/channels: This would delete .*third/);
  expect(await stack.cli(['apply', '-', '--prune'], file)).toMatchObject({ exitCode: 0 });
  await untilStatus(stack, 'filed', 'connected');
  const person = third.newPerson();
  third.say(person, { text: (await stack.cli(['channels', 'link', 'filed'])).stdout });
  await chatOf(stack, 'filed', third).until(person.chat, 'is linked to');
  expect((await stack.cli(['channels', 'chats'])).stdout).toContain('filed/me');
  expect((await stack.cli(['channels'])).stdout).toMatch(/^NAME.*\nfiled +slack +perdure +\S.* connected\n$/);
  await expect.poll(() => slack.sockets.size + feishu.sockets.size, PATIENCE).toBe(0);
});
