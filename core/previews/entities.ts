import { defineEntity, p } from '@mikro-orm/core';
import { Sandbox } from '../sandboxes/entities.ts';
import { Session } from '../team/entities.ts';
import { ApiKey, Member } from '../tenancy/entities.ts';

/** A port of a sandbox that browsers may reach. No other port can be. */
export const Preview = defineEntity({
  name: 'previews',
  properties: {
    /** Also names its origin. */
    id: p.text().primary(),
    workspaceId: p.text(),
    sandboxId: () => p.manyToOne(Sandbox).mapToPk().fieldName('sandbox_id').deleteRule('cascade'),
    port: p.integer(),
    path: p.text(),
    title: p.text().nullable(),
    shownAt: p.datetime().defaultRaw('now()'),
  },
  uniques: [{ properties: ['sandboxId', 'port'] }],
});

/** Lets one browser see one preview: first as a link, and once that is followed, as a cookie with another token. */
export const PreviewPass = defineEntity({
  name: 'previewPasses',
  properties: {
    hash: p.text().primary(),
    form: p.text().$type<'link' | 'cookie'>(),
    previewId: () => p.manyToOne(Preview).mapToPk().fieldName('preview_id').deleteRule('cascade').index(),
    memberId: () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade'),
    /** It ends with the session or the key that it was asked for with. */
    sessionId: () => p.manyToOne(Session).mapToPk().fieldName('session_id').deleteRule('cascade').nullable().index(),
    keyId: () => p.manyToOne(ApiKey).mapToPk().fieldName('key_id').deleteRule('cascade').nullable(),
    expiresAt: p.datetime(),
  },
});
