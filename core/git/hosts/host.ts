import { z } from 'zod';

/** It becomes a link on a page. */
export const WebAddress = z.url({ protocol: /^https?$/ }).max(2000);

export interface Profile {
  login: string;
  name?: string | null;
  email?: string | null;
}

export interface Proposal {
  /** Such as `team/app`. */
  repository: string;
  head: string;
  base: string;
  title: string;
  body: string;
  draft: boolean;
}

export interface PullRequest {
  number: number;
  url: string;
}

/** A host's API, as one account. Paths are below its root. */
export interface HostApi {
  get<Reply>(path: string, reply: z.ZodType<Reply>, query?: Record<string, string>): Promise<Reply>;
  post<Reply>(path: string, reply: z.ZodType<Reply>, json: object): Promise<Reply>;
}

/** All that differs between kinds of host. */
export interface GitHost {
  product: string;
  /** What a token must be allowed, to complete "It needs …". */
  rights: string;
  apiRoot(site: URL): string;
  profile(api: HostApi, site: URL): Promise<Profile>;
  defaultBranch(api: HostApi, repository: string): Promise<string>;
  findOpen(api: HostApi, proposal: Proposal): Promise<PullRequest | undefined>;
  open(api: HostApi, proposal: Proposal): Promise<PullRequest>;
}
