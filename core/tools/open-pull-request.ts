import { z } from 'zod';
import { defineTool } from './tool.ts';

export const openPullRequest = defineTool({
  name: 'open_pull_request',
  description: 'Open a pull or merge request, as the person, for a branch that you have pushed.',
  input: z.object({
    repository: z.string().trim().min(1).max(500).describe("Its remote's address."),
    head: z.string().trim().min(1).max(300).describe('Your branch.'),
    base: z.string().trim().min(1).max(300).optional().describe('By default, the main branch.'),
    title: z.string().trim().min(1).max(240),
    body: z.string().max(60_000).optional(),
    draft: z.boolean().optional(),
  }),
  effect: 'external',
  title: ({ title }) => `Open a pull request: ${title}`,
  async run({ body = '', draft = false, ...rest }, context) {
    const { number, url, repository, base, existed } = await context.openPullRequest({ ...rest, body, draft });
    const branches = `from ${rest.head} into ${base}`;
    return {
      text: existed ? `One ${branches} is open already, and was left as it is: ${url}` : `Opened ${url}, ${branches}.`,
      view: { kind: 'pull-request', url, number, repository, head: rest.head, base },
    };
  },
});
