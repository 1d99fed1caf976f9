import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Policy, type PolicyInput } from '../../contracts/policy.ts';
import { locateRepository, parseHostUrl } from '../../core/git/addresses.ts';
import { judge } from '../../core/policy/gate.ts';

const ACCOUNTS = [{ url: 'https://one.example' }, { url: 'https://two.example:8443/git' }];

test('every form of a remote names the same repository', async () => {
  const folders = fc.array(fc.stringMatching(/^\w[\w-]{0,8}$/), { minLength: 2, maxLength: 4 });
  await fc.assert(
    fc.property(fc.constantFrom(...ACCOUNTS), folders, fc.constantFrom('', '.git', '/'), (account, names, end) => {
      const [path, { hostname }] = [names.join('/'), new URL(account.url)];
      const sites = [`${account.url}/`, `${account.url.slice(8)}/`, `git@${hostname}:`, `ssh://git@${hostname}:22/`];
      for (const site of sites) expect(locateRepository(ACCOUNTS, site + path + end)).toEqual({ account, path });
    }),
    { seed: 1 },
  );
});

test.for([
  'https://three.example/team/app',
  'https://one.example.evil.example/team/app',
  'https://two.example:8443/team/app',
  'https://one.example/app',
  'one.example/team/../../user',
  'one.example/team/app?x=1',
  'team/app',
])('%s is at no connected host', (remote) => {
  expect(() => locateRepository(ACCOUNTS, remote)).toThrow(
    'Give the address of a repository at https://one.example or',
  );
});

test("a host's address has one spelling", () => {
  for (const given of ['Git.Example', 'https://git.example:443/', 'git.example/?tab=1'])
    expect(parseHostUrl(given)).toBe('https://git.example');
});

const rule = (match: string, action: 'allow' | 'deny'): PolicyInput => ({ commands: [{ match, action }] });

test.for<[string, PolicyInput, string]>([
  ['git push', {}, 'confirm'],
  ['cd app && git -c a=b push -u origin "$branch"', {}, 'confirm'],
  ['git commit -m push', {}, 'allow'],
  ['git stash push -m wip', {}, 'allow'],
  ['git log --grep push', {}, 'allow'],
  ['git --no-pager stash push', {}, 'allow'],
  ['git -C "$folder" status', {}, 'allow'],
  ['git subtree add --prefix push-service "$remote" main', {}, 'allow'],
  ['git $options push', {}, 'confirm'],
  ['for verb in fetch push; do git $verb; done', {}, 'confirm'],
  ['git subtree push --prefix site origin pages', {}, 'confirm'],
  ["git submodule foreach 'git push'", {}, 'confirm'],
  ['git --git-dir app/.git send-pack origin main', {}, 'confirm'],
  ['git subtree push --prefix site origin pages', rule('git push *', 'deny'), 'deny'],
  ['git subtree push --prefix site origin pages', rule('git push *', 'allow'), 'allow'],
  ['$tool push', {}, 'allow'],
  ['git -C app push', rule('git push *', 'allow'), 'allow'],
  ['git push origin mend', rule('git push origin mend', 'allow'), 'allow'],
  ['git push origin mend; git push origin main', rule('git push origin mend', 'allow'), 'confirm'],
  ['git push', rule('git push --force *', 'deny'), 'confirm'],
  ['git push --force', rule('git push --force *', 'deny'), 'deny'],
])('pushing asks unless a rule covers it: %j under %j is %s', ([command, workspace, action]) => {
  const policies = { workspace: Policy.parse(workspace), organization: Policy.parse({}) };
  expect(judge(policies, { tool: 'bash', command }).action).toBe(action);
});
