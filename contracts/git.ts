import { z } from 'zod';
import { Id, Timestamp } from './common.ts';
import { SecretValue } from './secrets.ts';

export const GitHostKind = z
  .enum(['github', 'gitlab', 'gitea'], 'The kind must be github, gitlab or gitea.')
  .describe('`github` includes Enterprise, and `gitea` includes Forgejo.');
export type GitHostKind = z.infer<typeof GitHostKind>;

export const ConnectGitAccount = z.strictObject({
  url: z.string().trim().min(1).max(300).describe("The host's address, such as github.com or https://example.com/git."),
  kind: GitHostKind.optional().describe('Needed for a host that is not a well-known one.'),
  token: SecretValue.describe('A personal access token.'),
  authorName: z.string().trim().min(1).max(200).optional().describe("For commits. By default, the account's."),
  authorEmail: z.email().max(254).optional().describe("For commits. By default, the account's."),
});
export type ConnectGitAccount = z.infer<typeof ConnectGitAccount>;

export const GitAccount = z
  .object({
    id: Id,
    kind: GitHostKind,
    url: z.string(),
    login: z.string(),
    authorName: z.string(),
    authorEmail: z.string(),
    secretName: z.string().describe('The personal secret that holds its token.'),
    connectedAt: Timestamp,
    lastUsedAt: Timestamp.nullable().describe('By a sandbox, to the minute.'),
  })
  .meta({ id: 'GitAccount', description: "A member's account at a git host." });
export type GitAccount = z.infer<typeof GitAccount>;
