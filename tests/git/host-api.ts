// The few calls that Perdure makes of GitHub Enterprise (v3), GitLab (v4) and Gitea (v1), after their API references.

export interface Pull {
  head: string;
  base: string;
  title: string;
  body: string;
  draft?: boolean;
}

type Answer = [status: number, body: unknown];

const USERS: Record<string, object> = {
  v3: { id: 7, login: 'ada', name: 'Ada Example', email: null },
  v4: { id: 7, username: 'ada', name: 'Ada Example', email: 'ada@example.com', commit_email: 'commits@example.com' },
  v1: { id: 7, login: 'ada', full_name: 'Ada Example', email: 'ada@example.com' },
};
const NO_BRANCH: Record<string, Answer> = {
  v3: [422, { message: 'Validation Failed', errors: [{ resource: 'PullRequest', field: 'head', code: 'invalid' }] }],
  v4: [400, { message: { source_branch: ['does not exist'] } }],
  v1: [404, { message: "The target couldn't be found.", errors: null }],
};

export function answerApi(
  { pulls, branches }: { pulls: Pull[]; branches: string[] },
  { origin, pathname, searchParams: query }: URL,
  sent: Record<string, string> | undefined,
): Answer {
  const [, version = '', path] = /^\/api\/(v\d)(.*)/.exec(pathname) ?? [];
  const isGitLab = version === 'v4';
  const repository = isGitLab ? '/projects/team%2Fapp' : '/repos/team/app';
  if (path === '/user') return [200, USERS[version]];
  if (path === repository) return [200, { default_branch: 'trunk' }];
  if (path !== `${repository}/${isGitLab ? 'merge_requests' : 'pulls'}`) return [404, { message: 'Not Found' }];

  function show(pull: Pull): object {
    const number = pulls.indexOf(pull) + 1;
    const page = `${origin}/team/app/pull/${number}`;
    const branch = (ref: string) => ({ ref, repo: { full_name: 'team/app' } });
    if (isGitLab) return { id: 900 + number, iid: number, web_url: page, source_project_id: 3, target_project_id: 3 };
    return { id: 900 + number, number, html_url: page, head: branch(pull.head), base: branch(pull.base) };
  }

  if (!sent) {
    const isListed = ({ head, base }: Pull) =>
      ({
        v3: query.get('head') === `team:${head}` && query.get('base') === base,
        v4: query.get('source_branch') === head && query.get('target_branch') === base,
        v1: query.get('page') === '1',
      })[version];
    return [200, pulls.filter(isListed).map(show)];
  }
  const { source_branch: head, target_branch: base, description: body, title } = sent;
  const pull = (isGitLab ? { head, base, body, title } : sent) as unknown as Pull;
  if (!branches.includes(pull.head)) return NO_BRANCH[version]!;
  pulls.push(pull);
  return [201, show(pull)];
}
