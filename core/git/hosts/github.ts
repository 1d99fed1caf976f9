import { z } from 'zod';
import { WebAddress, type GitHost } from './host.ts';

const User = z.object({ id: z.int(), login: z.string(), name: z.string().nullish(), email: z.string().nullish() });
const Repository = z.object({ default_branch: z.string() });
const Pull = z
  .object({ number: z.int(), html_url: WebAddress })
  .transform(({ number, html_url: url }) => ({ number, url }));

export const github: GitHost = {
  product: 'GitHub',
  rights: 'the scope repo or, if it is fine-grained, write access to contents and pull requests',

  // Enterprise Server keeps its API on the site. Enterprise Cloud, at ghe.com, has it apart as github.com does.
  apiRoot: ({ origin, hostname }) =>
    hostname === 'github.com' || hostname.endsWith('.ghe.com') ? `https://api.${hostname}` : `${origin}/api/v3`,

  async profile(api, { hostname }) {
    const { id, login, name, email } = await api.get('/user', User);
    // Without a public address, the one that GitHub credits to the account and that reveals nothing.
    return { login, name, email: email || `${id}+${login}@users.noreply.${hostname}` };
  },

  defaultBranch: async (api, repository) => (await api.get(`/repos/${repository}`, Repository)).default_branch,

  async findOpen(api, { repository, head, base }) {
    const owned = head.includes(':') ? head : `${repository.split('/')[0]}:${head}`;
    return (await api.get(`/repos/${repository}/pulls`, z.array(Pull), { state: 'open', head: owned, base }))[0];
  },

  open: (api, { repository, ...proposal }) => api.post(`/repos/${repository}/pulls`, Pull, proposal),
};
