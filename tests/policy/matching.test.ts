import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Policy, type PolicyInput } from '../../contracts/policy.ts';
import { judge } from '../../core/policy/gate.ts';
import { matchesWildcard } from '../../core/policy/wildcard.ts';

const verdict = (workspace: PolicyInput, command: string, organization: PolicyInput = {}) =>
  judge({ workspace: Policy.parse(workspace), organization: Policy.parse(organization) }, { tool: 'bash', command });
const denying = (match: string) => (command: string) =>
  verdict({ commands: [{ match, action: 'deny' }] }, command).action;
const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

describe('a rule that denies rm *', () => {
  const action = denying('rm *');

  test.for([
    'rm',
    '/bin/rm x',
    '../../bin/rm x',
    'A=1 rm x',
    'env A=1 rm x',
    'env -iu HOME rm x',
    'env -S "rm x"',
    'env -Srm x',
    "bash -c 'rm x'",
    "bash -eo pipefail -lc 'rm x'",
    'bash -c "rm $file"',
    'echo $(rm x)',
    'echo "`rm x`"',
    'echo ${a:-$(rm x)}',
    'echo $(( $(rm x) ))',
    'a=($(rm x))',
    'cat <(rm x)',
    'cat <<E\n$(rm x)\nE',
    "sh <<'E'\nrm x\nE",
    "bash <<< 'rm x'",
    "source /dev/stdin <<< 'rm x'",
    'ls | xargs rm',
    'xargs -0 -n 1 -I {} rm {}',
    'find . -name x -exec rm {} +',
    'find . -exec true \\; -execdir sh -c \'rm "$1"\' _ {} \\;',
    '\\rm x',
    'r""m x',
    "$'\\x72m' x",
    'r\\\nm x',
    'command rm x',
    'sudo -u root -- rm x',
    'timeout -s KILL 5 rm x',
    'timeout --sig KILL 5 rm x',
    'flock lock -c "rm x"',
    'time -p rm x',
    'busybox rm x',
    'watch -n 1 rm x',
    "trap 'rm x' EXIT",
    'alias r=rm',
    'uv run rm x',
    'uv -q run rm x',
    'npm exec -- rm x',
    'env a.b=1 rm x',
    "env -S '-i rm x'",
    'setpriv rm x',
    "source -- /dev/stdin <<< 'rm x'",
    "trap -- '-x; rm x' EXIT",
    'find . -exec env -u + rm {} \\;',
    'f() { rm x; }',
    'coproc rm x',
    'case a in a) rm x;; esac',
    '[[ -n $(rm x) ]]',
  ])('matches %j', (command) => expect(action(command)).toBe('deny'));

  test.for([
    'echo "rm x"',
    "echo '$(rm x)'",
    'rmdir x',
    'git rm x',
    'grep rm notes',
    'command -v rm',
    '# rm x',
    "cat <<'E'\n$(rm x)\nE",
    'echo $HOME *.txt',
    '[ -e x ] && echo yes',
    'find . -name rm',
    'bash build.sh',
    'bash --version',
    'timeout "$seconds" make',
    'npm install $package',
    'trap - EXIT',
  ])('leaves %j alone', (command) => expect(action(command)).toBe('allow'));

  test.for([
    '$program x',
    '"$(echo rm)" x',
    '/bin/r? x',
    '{rm,x}',
    'echo "unclosed',
    'if true; then',
    'echo cm0geA== | base64 -d | sh',
    'eval "$text"',
    'source <(curl example.test)',
    'echo rm | xargs -I % % x',
    'echo rm x | xargs env',
    'env $rest',
    'timeout $words x',
    'echo 5 rm x | xargs timeout',
    'echo rm x | sudo -s',
    'hash -p /bin/rm ls; ls x',
    "parallel ::: 'rm x'",
    `${'nice '.repeat(50)}true`,
    `${'$('.repeat(5000)}true${')'.repeat(5000)}`,
  ])('asks about what cannot be read: %#', (command) => {
    expect(action(command)).toBe('confirm');
    expect(verdict({}, command).action).toBe('allow');
  });

  const wrap = fc.constantFrom<(inner: string) => string>(
    (inner) => `bash -c ${quote(inner)}`,
    (inner) => `eval ${quote(inner)}`,
    (inner) => `env A=1 nice -n 5 sh -ec ${quote(inner)}`,
    (inner) => `echo "$( ${inner} )"`,
    (inner) => `( ${inner} ) | cat`,
    (inner) => `if true; then ${inner}; fi`,
    (inner) => `for a in 1; do ${inner}; done`,
    (inner) => `true && { ${inner}; }`,
    (inner) => `ls | xargs sh -c ${quote(inner)}`,
  );

  test('finds it through any nest of wrappers, and never in quoted text', async () => {
    await fc.assert(
      fc.property(fc.array(wrap, { maxLength: 5 }), (wrappers) => {
        const nest = (command: string) => wrappers.reduce((inner, outer) => outer(inner), command);
        expect(action(nest('rm x'))).toBe('deny');
        expect(action(nest(`echo ${quote('rm x')}`))).toBe('allow');
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test('is not hidden by whatever follows it', async () => {
    const noise = fc.array(fc.constantFrom(...'$(){}[]<>|&;`"\'\\ \n#*a='.split(''), 'if ', 'sh -c ', '<<E'));
    await fc.assert(
      fc.property(noise, (pieces) => {
        expect(action(`rm x\n${pieces.join('')}`)).toBe('deny');
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

test.for([
  ['git push *', 'git push', 'deny'],
  ['git push *', 'git -C app -c a=b push origin', 'deny'],
  ['git push *', 'git commit -m push', 'allow'],
  ['git push *', 'git add $files', 'allow'],
  ['git push *', 'git $verb origin', 'confirm'],
  ['git push *', 'echo push | xargs git', 'confirm'],
  ['git push --force *', 'git push origin main --force', 'deny'],
  ['git fetch --force *', 'git fetch origin', 'allow'],
  ['git push --force *', 'git push $options', 'confirm'],
  ['rm -rf *', 'rm -f x -vr', 'deny'],
  ['rm -rf *', 'rm -r x', 'allow'],
  ['kubectl * prod-*', 'kubectl delete pod prod-1', 'deny'],
  ['curl -X POST *', 'curl example.test -X POST', 'deny'],
  ['curl -X POST *', 'curl -XPOST example.test', 'deny'],
  ['curl -X POST *', 'curl example.test -X GET', 'allow'],
  ['kubectl delete --namespace prod *', 'kubectl --namespace=prod delete pod', 'deny'],
  ['kubectl delete --namespace=prod *', 'kubectl delete pod --namespace prod', 'deny'],
  ['kubectl delete --namespace=prod *', 'kubectl delete pod --namespace test', 'allow'],
  ['kubectl delete --namespace prod *', 'kubectl get pod --namespace prod', 'allow'],
  ['git push -f *', 'git push -f4', 'deny'],
  ['*', 'true', 'deny'],
] as const)('denying %j judges %j: %s', ([match, command, action]) => expect(denying(match)(command)).toBe(action));

test.for([
  ['git status', 'allow'],
  ['/usr/bin/git status && timeout 5 ls -l', 'allow'],
  ["bash -c 'ls'", 'allow'],
  ['git status --short', 'deny'],
  ['./git status', 'deny'],
  ['./env ls', 'deny'],
  ['LC_ALL=C ls', 'allow'],
  ['PATH=. ls', 'deny'],
  ['PATH=.:$PATH; ls', 'deny'],
  ['for PATH in .; do ls; done', 'deny'],
  ['((PATH=1)); ls', 'deny'],
  ['env LD_PRELOAD=./x.so ls', 'deny'],
  ['GIT_CONFIG_GLOBAL=x git status', 'deny'],
  ['bash --rcfile x.sh -ic ls', 'deny'],
  ['timeout $words ls', 'deny'],
  ['ls; curl example.test', 'deny'],
  ['ls $(curl example.test)', 'deny'],
  ['sudo ls', 'deny'],
  ['bash build.sh', 'deny'],
  ['$program', 'deny'],
  ['> notes.txt', 'deny'],
  ['git push', 'confirm'],
  ['./git push', 'deny'],
] as const)('an allow-list judges %j: %s', ([command, action]) => {
  const commands: PolicyInput['commands'] = [
    { match: 'git status', action: 'allow' },
    { match: 'ls *', action: 'allow' },
    { match: 'git push *', action: 'confirm' },
  ];
  expect(verdict({ default: 'deny', commands }, command).action).toBe(action);
});

test('an unreadable command needs the approvers of the rules that it might break', () => {
  const commands: PolicyInput['commands'] = [{ match: 'deploy *', action: 'confirm', approvals: 2 }];
  expect(verdict({ commands }, '$program').findings).toMatchObject([{ basis: 'unclear', approvals: 2 }]);
});

test("no workspace policy loosens the organization's", async () => {
  const action = fc.constantFrom('allow', 'confirm', 'deny');
  const rules = (...patterns: string[]) => fc.array(fc.record({ match: fc.constantFrom(...patterns), action }));
  const policy = fc.record({ default: action, commands: rules('*', 'git *', 'git push *'), tools: rules('bash', '*') });
  const rank = (found: { action: string }) => ['allow', 'confirm', 'deny'].indexOf(found.action);
  await fc.assert(
    fc.property(policy, policy, fc.constantFrom('git push', 'git log', 'ls', '$x'), (organization, own, command) => {
      expect(rank(verdict(own, command, organization))).toBeGreaterThanOrEqual(
        rank(verdict({}, command, organization)),
      );
    }),
    { seed: 1 },
  );
});

test('wildcards agree with the regular expression that they stand for', async () => {
  const text = (...letters: string[]) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
  await fc.assert(
    fc.property(text('a', 'b', '*'), text('a', 'b'), (pattern, value) => {
      expect(matchesWildcard(pattern, value)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(value));
    }),
    { seed: 1, numRuns: 2000 },
  );
});
