import { request } from 'node:http';
import { expect } from 'vitest';
import { createClient } from '../../client/index.ts';
import { secondsFromNow } from '../../core/platform/database.ts';
import { testWithStack, type Stack } from '../support/stack.ts';
import { addMember } from '../support/team.ts';
import { PASSWORD, signUp, tokenOf, visit } from '../support/visitor.ts';

const test = testWithStack({ own: true });

const refused = (code: string, words: RegExp = /./) => ({ code, message: expect.stringMatching(words) });
const signIn = (stack: Stack, email: string, password: string, from = '192.0.2.1') =>
  visit(stack.url, { 'x-forwarded-for': from }).post('/auth/sign-in', { email, password });
const redeem = (stack: Stack, link: { url: string }, more: object = {}) =>
  visit(stack.url).post('/auth/links/redeem', { token: tokenOf(link), password: PASSWORD, ...more });

test('a start prints a link that sets the owner’s sign-in once, and keeps what they did before', async ({ stack }) => {
  const before = await stack.client.conversations.create({ title: 'From the command line' });
  const printed = async () => ({
    url: /http\S+\/join#\S+/.exec((await stack.cli(['up', '--detach'])).stdout)?.[0] ?? '',
  });
  const [first, second] = [await printed(), await printed()];
  const owner = visit(stack.url);
  expect(await owner.client().account.signInOptions()).toEqual({ oidc: null, awaitsOwner: true });
  expect(await owner.client().account.inspectLink(tokenOf(first))).toMatchObject({ kind: 'setup', email: null });
  expect((await redeem(stack, first)).status).toBe(400);

  const profile = { name: 'Founder', email: ' Founder@Example.com', password: PASSWORD };
  const response = await owner.post('/auth/links/redeem', { token: tokenOf(first), ...profile });
  expect(response.headers.get('set-cookie')).toMatch(/HttpOnly; SameSite=Lax/);
  expect(await owner.client().account.me()).toMatchObject({
    user: { name: 'Founder', email: 'founder@example.com' },
    operator: true,
    signIn: { password: true, oidc: false },
  });
  expect((await owner.client().conversations.get(before.id)).title).toBe('From the command line');
  for (const link of [first, second]) expect((await redeem(stack, link, profile)).status).toBe(404);
  expect((await printed()).url).toBe('');
  expect(stack.logs()).not.toContain(tokenOf(first));
});

test('a wrong password and an unknown address get the same answer, and signing out ends the session', async ({
  stack,
}) => {
  const { email } = await signUp(stack.url, stack.client);
  const answers = [await signIn(stack, email, 'not the password'), await signIn(stack, 'who@example.com', PASSWORD)];
  expect(answers.map(({ status }) => status)).toEqual([401, 401]);
  expect(await answers[0]!.text()).toBe(await answers[1]!.text());

  const browser = visit(stack.url);
  await browser.post('/auth/sign-in', { email: email.toUpperCase(), password: PASSWORD });
  const stolen = browser.client();
  expect((await stolen.account.me()).user.email).toBe(email);
  await browser.post('/auth/sign-out');
  await expect(stolen.account.me()).rejects.toMatchObject(refused('unauthenticated'));
});

test('guesses are limited, even at once and across a restart, without locking the owner out', async ({ stack }) => {
  const { email } = await signUp(stack.url, stack.client);
  const guesses = await Promise.all(Array.from({ length: 13 }, (_, n) => signIn(stack, email, `guess ${n}`)));
  expect(guesses.filter(({ status }) => status === 429)).toHaveLength(3);
  await stack.kill('api');
  await stack.untilHealthy();

  const limited = await signIn(stack, email, PASSWORD);
  expect(limited.status).toBe(429);
  expect(Number(limited.headers.get('retry-after'))).toBeGreaterThan(60);
  expect((await signIn(stack, email, PASSWORD, '192.0.2.2')).status).toBe(204);
  await stack.db
    .updateTable('signInAttempts')
    .set({ expiresAt: secondsFromNow(-1) })
    .execute();
  expect((await signIn(stack, email, PASSWORD)).status).toBe(204);
});

test('an invitation admits one person, on its terms', async ({ stack }) => {
  const link = await stack.client.invitations.create({ role: 'viewer', canApprove: true });
  const tries = await Promise.all(
    ['one', 'two', 'three'].map((name) => redeem(stack, link, { name, email: `${name}@race.example.com` })),
  );
  expect(tries.map(({ status }) => status).toSorted((a, b) => a - b)).toEqual([200, 404, 404]);
  const joined = (await stack.client.members.list()).filter(({ email }) => email.endsWith('@race.example.com'));
  expect(joined).toMatchObject([{ role: 'viewer', canApprove: true }]);
  const accounts = stack.db.selectFrom('users').select('id').where('email', 'like', '%@race.example.com');
  expect(await accounts.execute()).toHaveLength(1);
});

test('a refused attempt leaves an invitation usable; expiry, withdrawal and demotion do not', async ({ stack }) => {
  const existing = await signUp(stack.url, stack.client);
  const bound = await stack.client.invitations.create({ email: 'meant@example.com' });
  expect((await redeem(stack, bound, { name: 'Other', email: 'other@example.com' })).status).toBe(403);
  expect((await redeem(stack, bound, { name: 'Meant', password: 'short' })).status).toBe(400);
  expect((await redeem(stack, bound, { name: 'Meant' })).status).toBe(200);

  const open = await stack.client.invitations.create({ role: 'admin' });
  const takeover = await redeem(stack, open, { name: 'Other', email: existing.email, password: 'another password' });
  expect(await takeover.json()).toEqual({ error: refused('conflict', /already has an account/) });
  expect((await existing.post('/auth/links/redeem', { token: tokenOf(open) })).status).toBe(409);

  const admin = await addMember(stack, 'admin');
  const [theirs, expired] = [await admin.client.invitations.create(), await stack.client.invitations.create()];
  await stack.client.members.change(admin.memberId, { role: 'member' });
  await stack.client.invitations.revoke(open.id);
  await stack.db
    .updateTable('invitations')
    .set({ expiresAt: secondsFromNow(-1) })
    .where('id', '=', expired.id)
    .execute();
  for (const link of [open, theirs, expired]) {
    expect((await redeem(stack, link, { name: 'Late', email: 'late@example.com' })).status).toBe(404);
  }
});

test('one account joins several workspaces, and a request names the one that it is for', async ({ stack }) => {
  const person = await signUp(stack.url, stack.client);
  const neighbour = await addMember(stack, 'owner', { in: 'another workspace' });
  await expect(person.client(neighbour.workspaceId).account.me()).rejects.toMatchObject(refused('forbidden'));

  const token = tokenOf(await neighbour.client.invitations.create({ role: 'admin' }));
  expect(await person.client().account.inspectLink(token)).toMatchObject({
    workspaceName: 'Next door',
    signedInAs: person.email,
  });
  expect(await person.client().account.redeemLink({ token })).toEqual({ workspaceId: neighbour.workspaceId });
  expect((await person.client().account.me()).workspaces.map(({ role }) => role)).toEqual(['member', 'admin']);
  const there = await person.send(`/api/v1/me?workspace=${neighbour.workspaceId}`);
  expect(await there.json()).toMatchObject({ member: { role: 'admin' } });

  const { key } = await person.client(neighbour.workspaceId).keys.create({ name: 'Script', scope: 'full' });
  expect(await createClient({ url: stack.url, token: key }).workspaces.list()).toMatchObject([{ name: 'Next door' }]);
});

test('an admin’s reset link sets a new password and signs the member out everywhere', async ({ stack }) => {
  const [admin, person] = [await addMember(stack, 'admin'), await signUp(stack.url, stack.client)];
  const replaced = await admin.client.members.resetLink(person.member.id);
  const link = await admin.client.members.resetLink(person.member.id);
  expect((await redeem(stack, replaced)).status).toBe(404);
  expect((await redeem(stack, link, { password: 'a brand new password' })).status).toBe(200);
  await expect(person.client().account.me()).rejects.toMatchObject(refused('unauthenticated'));
  expect((await signIn(stack, person.email, PASSWORD)).status).toBe(401);
  expect((await signIn(stack, person.email, 'a brand new password')).status).toBe(204);
});

test('a reset link never opens more than its admin rules, but the command line can reset anyone', async ({ stack }) => {
  const [admin, person] = [await addMember(stack, 'admin'), await signUp(stack.url, stack.client)];
  const owner = await addMember(stack, 'owner');
  await expect(admin.client.members.resetLink(owner.memberId)).rejects.toMatchObject(refused('forbidden'));
  const operator = (await stack.client.account.me()).member.id;
  await expect(owner.client.members.resetLink(operator)).rejects.toMatchObject(refused('forbidden'));

  const early = await admin.client.members.resetLink(person.member.id);
  const stranger = await addMember(stack, 'owner', { in: 'another organization' });
  await person.client().account.redeemLink({ token: tokenOf(await stranger.client.invitations.create()) });
  expect((await redeem(stack, early)).status).toBe(404);
  await expect(admin.client.members.resetLink(person.member.id)).rejects.toMatchObject(
    refused('forbidden', /perdure sign-in-link/),
  );

  const { stdout } = await stack.cli(['sign-in-link', person.email]);
  expect((await redeem(stack, { url: stdout.trim() })).status).toBe(200);
});

test('changing a password needs the old one, and ends the other sessions', async ({ stack }) => {
  const [person, laptop] = [await signUp(stack.url, stack.client), visit(stack.url)];
  await laptop.post('/auth/sign-in', { email: person.email, password: PASSWORD });
  const change = (currentPassword: string) =>
    person.client().account.changePassword({ currentPassword, newPassword: '一个很长的新密码，够长了' });
  await expect(change('not the password')).rejects.toMatchObject(refused('invalid', /current password/));
  await change(PASSWORD);
  await expect(laptop.client().account.me()).rejects.toMatchObject(refused('unauthenticated'));
  expect((await person.client().account.me()).user.email).toBe(person.email);
  expect((await signIn(stack, person.email, '一个很长的新密码，够长了')).status).toBe(204);
});

test('a page of another site cannot act with a member’s cookie', async ({ stack }) => {
  const person = await signUp(stack.url, stack.client);
  const status = async (headers: Record<string, string>) => (await person.post('/conversations', {}, headers)).status;
  expect(await status({ 'sec-fetch-site': 'cross-site' })).toBe(403);
  expect(await status({ 'sec-fetch-site': 'same-site', origin: 'http://127.0.0.1:1' })).toBe(403);
  expect(await status({ origin: 'https://other.example' })).toBe(403);
  expect(await status({ origin: 'null' })).toBe(403);
  expect((await person.client().conversations.list()).items).toEqual([]);
  expect(await status({ 'sec-fetch-site': 'same-origin', origin: stack.url })).toBe(201);
  expect(await status({ origin: stack.url })).toBe(201);
});

test('a request under a foreign name is refused, for the console too', async ({ stack }) => {
  const statusAs = (host: string, path: string) =>
    new Promise((resolve, reject) => {
      const headers = { host, authorization: `Bearer ${stack.token}` };
      request(stack.url + path, { headers }, (response) => resolve(response.resume().statusCode))
        .on('error', reject)
        .end();
    });
  for (const path of ['/', '/api/v1/me', '/api/v1/auth/options']) {
    expect(await statusAs('rebound.example:4700', path)).toBe(403);
    expect(await statusAs('localhost.rebound.example', path)).toBe(403);
    expect(await statusAs('localhost:4700', path)).toBe(200);
    expect(await statusAs('[::1]:4700', path)).toBe(200);
  }
});

test('the local key, once revoked, is replaced at the next start and not brought back', async ({ stack }) => {
  const old = stack.token;
  const local = (await stack.client.keys.list()).find(({ hint }) => old.endsWith(hint))!;
  await stack.client.keys.revoke(local.id);
  await stack.down();
  await stack.up();
  await expect(stack.client.account.me()).rejects.toMatchObject({ code: 'unauthenticated' });
  Object.assign(stack.client, createClient({ url: stack.url, token: stack.token }));
  expect(await stack.client.account.me()).toMatchObject({ operator: true, member: { id: local.memberId } });
});
