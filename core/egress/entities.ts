import { defineEntity, p } from '@mikro-orm/core';
import type { GrantScope, NetworkVerdict } from '../../contracts/network.ts';
import type { Finding } from '../../contracts/policy.ts';
import { Workspace } from '../tenancy/entities.ts';

const workspace = () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade').index();

/** With `findings`, the policy's verdict on a change at a git host, whose text stands in place of a destination. */
export type StoredVerdict = NetworkVerdict & { findings?: Finding[] };

/** A refusal that no run has been told of yet. */
export const PendingRefusal = defineEntity({
  name: 'networkRefusals',
  properties: {
    id: p.text().primary(),
    workspaceId: workspace,
    sandboxId: p.text().index(),
    /** Null if several runs were at work in the sandbox, or none. */
    runId: p.text().nullable(),
    destination: p.text(),
    verdict: p.json<StoredVerdict>(),
  },
});

/** Lets a sandbox past `confirm`, never past `deny`. */
export const NetworkGrant = defineEntity({
  name: 'networkGrants',
  properties: {
    id: p.text().primary(),
    workspaceId: workspace,
    sandboxId: p.text().index(),
    destination: p.text(),
    scope: p.text().$type<GrantScope>(),
    /** The run that may use a grant for once. */
    runId: p.text().nullable(),
    used: p.boolean().default(false),
    createdAt: p.datetime().defaultRaw('now()'),
  },
});
