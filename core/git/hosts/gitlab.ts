import { z } from 'zod';
import { WebAddress, type GitHost } from './host.ts';

const User = z.object({
  username: z.string(),
  name: z.string().nullish(),
  email: z.string().nullish(),
  commit_email: z.string().nullish(),
});
const Project = z.object({ default_branch: z.string() });
const MergeRequest = z
  .object({ iid: z.int(), web_url: WebAddress, source_project_id: z.int().nullable(), target_project_id: z.int() })
  .transform((merge) => ({
    number: merge.iid,
    url: merge.web_url,
    fromFork: merge.source_project_id !== merge.target_project_id,
  }));

const project = (repository: string): string => `/projects/${encodeURIComponent(repository)}`;

export const gitlab: GitHost = {
  product: 'GitLab',
  rights: 'the scope api',
  apiRoot: ({ href }) => `${href.replace(/\/$/, '')}/api/v4`,

  async profile(api) {
    const user = await api.get('/user', User);
    return { login: user.username, name: user.name, email: user.commit_email || user.email };
  },

  defaultBranch: async (api, repository) => (await api.get(project(repository), Project)).default_branch,

  async findOpen(api, { repository, head, base }) {
    const query = { state: 'opened', source_branch: head, target_branch: base };
    const open = await api.get(`${project(repository)}/merge_requests`, z.array(MergeRequest), query);
    return open.find(({ fromFork }) => !fromFork);
  },

  open: (api, { repository, head, base, title, body, draft }) =>
    api.post(`${project(repository)}/merge_requests`, MergeRequest, {
      source_branch: head,
      target_branch: base,
      title: draft ? `Draft: ${title}` : title,
      description: body,
    }),
};
