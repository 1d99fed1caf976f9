import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { request } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, vi } from 'vitest';
import { createClient, type Client } from '../../client/index.ts';
import { secondsFromNow } from '../../core/platform/database.ts';
import { bash, say, textOf } from '../support/scripted-model.ts';
import { test } from '../support/stack.ts';
import { addMember } from '../support/team.ts';
import { signUp, tokenOf } from '../support/visitor.ts';

/** Follows a conversation, and resolves `ended` with the code of the refusal that ends the stream. */
function listen(client: Client, conversationId: string) {
  const heard: string[] = [];
  const ended = (async () => {
    for await (const event of client.conversations.events(conversationId)) heard.push(JSON.stringify(event));
  })().catch((error: { code: string }) => error.code);
  return { ended, heard: () => heard.join('\n') };
}

test('a removed member’s streams, keys, runs and links stop at once', async ({ stack, model }) => {
  const person = await signUp(stack.url, stack.client);
  const { key } = await person.client().keys.create({ name: 'Script' });
  const script = createClient({ url: stack.url, token: key });
  const group = await stack.client.conversations.create({ participantIds: [person.member.id] });
  const streams = [listen(script, group.id), listen(person.client(), group.id)];
  model.replies(bash('sleep 600'), say('Said afterwards'));
  const run = await stack.start('Said before', { conversationId: group.id }, script);
  await run.until('tool.started');
  const share = await script.shares.create(group.id);
  await vi.waitUntil(() => streams.every(({ heard }) => heard().includes('Said before')), 30_000);

  await stack.client.members.remove(person.member.id);
  await expect(script.conversations.list()).rejects.toMatchObject({ code: 'unauthenticated' });
  await stack.run('A secret', { conversationId: group.id });

  expect(await Promise.all(streams.map(({ ended }) => ended))).toEqual(['unauthenticated', 'forbidden']);
  for (const { heard } of streams) expect(heard()).not.toMatch(/A secret|Said afterwards/);
  expect((await stack.client.runs.get(run.runId)).status).toBe('stopped');
  await expect(stack.client.shares.read(share.url.split('/').at(-1)!)).rejects.toMatchObject({ code: 'not_found' });
  expect(await (await stack.client.conversations.export(group.id)).text()).toMatch(/## Analyst.*\n\nSaid before/);
});

test('a stream also ends with its key, its session or its place in the group', async ({ stack, model }) => {
  const [person, dropped] = [await signUp(stack.url, stack.client), await addMember(stack)];
  const made = await person.client().keys.create({ name: 'Script', scope: 'read' });
  const group = await stack.client.conversations.create({ participantIds: [person.member.id, dropped.memberId] });
  const readers = [createClient({ url: stack.url, token: made.key }), person.client(), dropped.client];
  const streams = readers.map((client) => listen(client, group.id));
  model.replies(say('Hello'));
  await stack.run('Hi', { conversationId: group.id });
  await vi.waitUntil(() => streams.every(({ heard }) => heard().includes('run.completed')), 30_000);

  await person.client().keys.revoke(made.id);
  expect(await streams[0]!.ended).toBe('unauthenticated');
  await person.post('/auth/sign-out');
  expect(await streams[1]!.ended).toBe('unauthenticated');
  await stack.client.conversations.removeParticipant(group.id, dropped.memberId);
  expect(await streams[2]!.ended).toBe('not_found');
});

test('a request that is held open across a removal does nothing', async ({ stack }) => {
  const admin = await addMember(stack, 'admin');
  const headers = { authorization: `Bearer ${admin.key}`, 'content-type': 'application/json' };
  await stack.db.updateTable('apiKeys').set({ lastUsedAt: null }).where('memberId', '=', admin.memberId).execute();
  const held = request(`${stack.url}/api/v1/invitations`, { method: 'POST', headers });
  held.write('{');
  const key = stack.db.selectFrom('apiKeys').select('lastUsedAt').where('memberId', '=', admin.memberId);
  await vi.waitUntil(async () => (await key.executeTakeFirst())?.lastUsedAt, 30_000);
  await stack.client.members.remove(admin.memberId);
  // Longer than the server trusts its first look.
  await sleep(200);
  const [response] = await once(held.end('}'), 'response');
  expect(response.resume().statusCode).toBe(401);
});

test('someone who returns gets their own conversations back, but no group and no key', async ({ stack }) => {
  const person = await signUp(stack.url, stack.client);
  const own = await person.client().conversations.create({ title: 'Mine' });
  await stack.client.conversations.create({ participantIds: [person.member.id] });
  await person.client().keys.create({ name: 'Old' });
  await person.client().members.remove(person.member.id);
  await person.client().account.redeemLink({ token: tokenOf(await stack.client.invitations.create()) });
  expect((await person.client().conversations.list()).items).toMatchObject([{ id: own.id }]);
  expect(await person.client().keys.list()).toEqual([]);
});

test('a key expires, is stored only as a hash, and never has more rights than its member', async ({ stack }) => {
  const admin = await addMember(stack, 'admin', { canApprove: true });
  const made = await admin.client.keys.create({ name: 'Nightly', scope: 'run', expiresInDays: 1 });
  const script = createClient({ url: stack.url, token: made.key });
  expect((await script.account.me()).member).toMatchObject({ role: 'member', canApprove: false });
  await stack.client.members.change(admin.memberId, { role: 'viewer' });
  await expect(script.conversations.create()).rejects.toMatchObject({ code: 'forbidden' });
  expect(JSON.stringify(await stack.db.selectFrom('apiKeys').selectAll().execute())).not.toContain(made.key);
  await stack.db
    .updateTable('apiKeys')
    .set({ expiresAt: secondsFromNow(-1) })
    .where('id', '=', made.id)
    .execute();
  await expect(script.account.me()).rejects.toMatchObject({ code: 'unauthenticated' });
});

test('a workspace always keeps an owner, and only owners make one', async ({ stack }) => {
  const first = await addMember(stack, 'owner', { in: 'another workspace' });
  const admin = await addMember(stack, 'admin', { in: first });
  await expect(first.client.members.remove(first.memberId)).rejects.toMatchObject({ code: 'conflict' });
  for (const attempt of [
    () => admin.client.members.change(admin.memberId, { role: 'owner' }),
    () => admin.client.members.change(first.memberId, { role: 'viewer' }),
    () => admin.client.members.change(admin.memberId, { organizationRole: 'admin' }),
    () => admin.client.invitations.create({ role: 'owner' }),
    () => admin.client.members.remove(first.memberId),
  ]) {
    await expect(attempt()).rejects.toMatchObject({ code: 'forbidden' });
  }

  await first.client.members.change(admin.memberId, { role: 'owner' });
  await Promise.allSettled([first.client.members.remove(admin.memberId), admin.client.members.remove(first.memberId)]);
  const members = stack.db.selectFrom('members').select('role').where('workspaceId', '=', first.workspaceId);
  expect(await members.where('removedAt', 'is', null).execute()).toEqual([{ role: 'owner' }]);
  const log = stack.db.selectFrom('auditEntries').select('action').where('workspaceId', '=', first.workspaceId);
  expect(await log.orderBy('id').execute()).toEqual([{ action: 'member.changed' }, { action: 'member.removed' }]);
});

test('the command line invites, changes and removes members, and works in a second workspace', async ({ stack }) => {
  const json = async (...args: string[]) => JSON.parse((await stack.cli([...args, '--json'])).stdout);
  expect(await json('invite', 'new@example.com', '--role', 'viewer')).toMatchObject({ role: 'viewer' });
  const { email, memberId } = await addMember(stack);
  await stack.cli(['members', 'set', email, '--role', 'admin', '--approve']);
  expect(await json('members')).toContainEqual(expect.objectContaining({ email, role: 'admin', canApprove: true }));
  expect((await stack.cli(['members', 'remove', memberId])).exitCode).toBe(0);
  expect(await stack.cli(['members', 'remove', email])).toMatchObject({ exitCode: 1, stderr: /not a member/ });

  const { id } = await json('workspaces', 'add', 'Payments');
  const { key } = await json('keys', 'add', 'Shell', '--scope', 'full', '--workspace', id);
  expect((await createClient({ url: stack.url, token: key }).account.me()).workspace.name).toBe('Payments');
});

test('apply sets the sections given, all or none, and what export prints applies unchanged', async ({
  stack,
  model,
}) => {
  const admin = await addMember(stack, 'owner', { in: 'another workspace' });
  const cli = (args: string[], stdin?: string) => stack.cli(args, { stdin, env: { PERDURE_TOKEN: admin.key } });
  await writeFile(
    join(stack.folder, 'team.yaml'),
    '\uFEFFname: Relay\r\npersona: |\r\n  你是发布工程师。\r\n  Be brief.\r\n',
  );
  expect((await cli(['apply', 'team.yaml'])).exitCode).toBe(0);
  const broken = await cli(['apply', '-'], 'name: Other\nsandbox: { cpus: many }\npersonna: x');
  expect(broken.exitCode).toBe(1);
  expect(broken.stderr).toMatch(/personna: There is no such section[^]*sandbox\.cpus:/);

  const exported = (await cli(['export'])).stdout;
  const versions = await admin.client.persona.history();
  expect(versions[0]).toMatchObject({
    name: 'Relay',
    persona: '你是发布工程师。\nBe brief.\n',
    memberId: admin.memberId,
  });
  expect((await cli(['apply', '-'], exported)).exitCode).toBe(0);
  expect(await admin.client.persona.history()).toEqual(versions);

  model.replies(say('Hello'), say('Hello'));
  await stack.run('Who are you?', {}, admin.client);
  await stack.run('And you?');
  const [theirs, ours] = model.requests.map(({ messages }) => textOf(messages[0]!));
  expect(theirs).toMatch(/^You are Relay[^]*你是发布工程师/);
  expect(ours).not.toMatch(/Relay|工程师/);
});
