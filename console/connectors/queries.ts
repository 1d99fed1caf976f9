import type { AccountScope } from '../../client/index.ts';

export const SCOPES: AccountScope[] = ['member', 'workspace', 'organization'];
