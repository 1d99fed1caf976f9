import { z } from 'zod';
import { WebAddress, type GitHost } from './host.ts';

const PAGES_SEARCHED = 10;

const User = z.object({ login: z.string(), full_name: z.string().nullish(), email: z.string().nullish() });
const Repository = z.object({ default_branch: z.string() });
const Branch = z.object({ ref: z.string(), repo: z.object({ full_name: z.string() }).nullish() });
const Pull = z
  .object({ number: z.int(), html_url: WebAddress, head: Branch, base: Branch })
  .transform(({ html_url: url, ...pull }) => ({ ...pull, url }));

/** Forgejo has the same API. */
export const gitea: GitHost = {
  product: 'Gitea or Forgejo',
  rights: 'the scopes read:user and write:repository',
  apiRoot: ({ href }) => `${href.replace(/\/$/, '')}/api/v1`,

  async profile(api) {
    const { login, full_name: name, email } = await api.get('/user', User);
    return { login, name, email };
  },

  defaultBranch: async (api, repository) => (await api.get(`/repos/${repository}`, Repository)).default_branch,

  /** Not every version can filter by branch. Forgejo lists a pull request that it cannot load as null. */
  async findOpen(api, { repository, head, base }) {
    const wanted = head.includes(':') ? head : `${repository.split('/')[0]}:${head}`;
    const label = ({ repo, ref }: z.infer<typeof Branch>): string => `${repo?.full_name.split('/')[0]}:${ref}`;
    for (let page = 1; page <= PAGES_SEARCHED; page++) {
      const query = { state: 'open', limit: '50', page: String(page) };
      const pulls = await api.get(`/repos/${repository}/pulls`, z.array(Pull.nullable()), query);
      const found = pulls.find((pull) => pull?.base.ref === base && label(pull.head) === wanted);
      if (found || pulls.length === 0) return found ?? undefined;
    }
    return undefined;
  },

  open: (api, { repository, head, base, title, body, draft }) =>
    api.post(`/repos/${repository}/pulls`, Pull, { head, base, body, title: draft ? `WIP: ${title}` : title }),
};
