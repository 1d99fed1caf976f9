import { defineEntity, p } from '@mikro-orm/core';
import type { GitHostKind } from '../../contracts/git.ts';
import { Secret } from '../secrets/entities.ts';
import { Member } from '../tenancy/entities.ts';

export const GitAccount = defineEntity({
  name: 'gitAccounts',
  properties: {
    id: p.text().primary(),
    memberId: () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade').index(),
    /** The personal secret with its token. The account goes with it. */
    secretId: () => p.manyToOne(Secret).mapToPk().fieldName('secret_id').deleteRule('cascade').unique(),
    kind: p.text().$type<GitHostKind>(),
    url: p.text(),
    login: p.text(),
    authorName: p.text(),
    authorEmail: p.text(),
    connectedAt: p.datetime().defaultRaw('now()'),
  },
});
