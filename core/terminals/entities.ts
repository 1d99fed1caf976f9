import { defineEntity, p } from '@mikro-orm/core';
import { Sandbox } from '../sandboxes/entities.ts';
import { Member } from '../tenancy/entities.ts';

/** A member's shell in a sandbox. The row goes once its end is in the audit log. */
export const Terminal = defineEntity({
  name: 'terminals',
  properties: {
    id: p.text().primary(),
    workspaceId: p.text(),
    sandboxId: () => p.manyToOne(Sandbox).mapToPk().fieldName('sandbox_id').deleteRule('cascade').index(),
    memberId: () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade'),
    /** How many of its commands are in the audit log. */
    commandsSeen: p.integer().default(0),
    /** Its count of activity at its last snapshot. */
    activitySaved: p.integer().default(0),
    /** What its next snapshot is compared with, to tell what the person changed. */
    baseSnapshotId: p.text().nullable(),
    /** Its member has closed it, and the worker has yet to. */
    closedAt: p.datetime().nullable(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
});
