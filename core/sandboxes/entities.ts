import { defineEntity, p } from '@mikro-orm/core';
import type { OperationStatus, SandboxAction, SandboxOwner, SandboxState } from '../../contracts/sandboxes.ts';
import type { SkippedPath } from '../../contracts/snapshot-protocol.ts';
import { SnapshotStore } from '../snapshots/entities.ts';
import { Member, Workspace } from '../tenancy/entities.ts';
import type { OtherWriter, ChangeKind, ChangeState } from './changes.ts';
import type { ChangedPath, ManualTool } from './manual-changes.ts';

/** A worker's data folder, and the sandboxes in it. Its id survives restarts. */
export const Host = defineEntity({
  name: 'hosts',
  properties: {
    id: p.text().primary(),
    name: p.text(),
    leaseExpiresAt: p.datetime(),
    /** Where API processes reach its worker. */
    linkHost: p.text().nullable(),
    linkPort: p.integer().nullable(),
  },
});

/** Chosen files of another sandbox's snapshot. */
export interface Seed {
  snapshotId: string;
  paths: string[];
}

export const Sandbox = defineEntity({
  name: 'sandboxes',
  properties: {
    id: p.text().primary(),
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade').index(),
    ownerKind: p.text().$type<SandboxOwner>(),
    ownerId: p.text(),
    /** A fork's first sandbox stays with this member when its conversation is handed over. */
    keptFor: p.text().nullable(),
    /** What it is restored from while it has no snapshot of its own. */
    seed: p.json<Seed>().nullable(),
    /** Names the content store that it shares with its forks. */
    storeId: p.text().index(),
    state: p.text().$type<SandboxState>().default('away'),
    hostId: p.text().nullable().index(),
    /** Rises with each placement. A write that names an older one is refused. */
    generation: p.integer().default(0),
    snapshotId: p.text().nullable(),
    lastChange: p.integer().default(0),
    saveError: p.text().nullable(),
    /** What its guard last said of its limits. */
    warning: p.text().nullable(),
    lastUsedAt: p.datetime().defaultRaw('now()'),
    tidiedAt: p.datetime().defaultRaw('now()'),
    createdAt: p.datetime().defaultRaw('now()'),
  },
  uniques: [{ name: 'sandboxes_one_per_owner', properties: ['ownerKind', 'ownerId'], where: 'kept_for is null' }],
});

/** Anything that may have changed a sandbox's files, numbered in the order it began. */
export const SandboxChange = defineEntity({
  name: 'sandboxChanges',
  properties: {
    /** For a tool call, the id of that call. */
    id: p.text().primary(),
    workspaceId: p.text(),
    sandboxId: () => p.manyToOne(Sandbox).mapToPk().fieldName('sandbox_id').deleteRule('cascade'),
    number: p.integer(),
    kind: p.text().$type<ChangeKind>(),
    title: p.text(),
    conversationId: p.text().nullable(),
    runId: p.text().nullable().index(),
    /** The life of the sandbox agent that it was sent to. */
    bootId: p.text().nullable(),
    state: p.text().$type<ChangeState>(),
    /** The first snapshot to hold it, while retention keeps that one. */
    snapshotId: p.text().nullable(),
    /** It was under way after the snapshot of this number, and up to the one of that. */
    sinceSnapshot: p.integer().nullable(),
    untilSnapshot: p.integer().nullable(),
    /** All that it changed, where that is known. A command may have changed anything. */
    paths: p.json<string[]>().nullable(),
    /** The programs that others had left running, and that were active during a call. */
    beside: p.json<OtherWriter[]>().defaultRaw("'[]'"),
    /** For a lost one: the message with which its conversation was told. */
    toldIn: p.text().nullable(),
    finishedAt: p.datetime().nullable(),
  },
  uniques: [{ properties: ['sandboxId', 'number'] }],
  indexes: [{ properties: ['sandboxId', 'state'] }],
});

/** Files that a person changed in a terminal or the editor, kept to tell the agent. */
export const ManualChange = defineEntity({
  name: 'manualChanges',
  properties: {
    id: p.text().primary(),
    sandboxId: () => p.manyToOne(Sandbox).mapToPk().fieldName('sandbox_id').deleteRule('cascade'),
    memberId: () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade'),
    tool: p.text().$type<ManualTool>(),
    paths: p.json<ChangedPath[]>(),
    truncated: p.boolean(),
    /** Other work changed the sandbox meanwhile, so some of the paths may be its. */
    shared: p.boolean(),
    /** The conversations that know. */
    told: p.array().$type<string[]>().defaultRaw("'{}'"),
    createdAt: p.datetime().defaultRaw('now()'),
  },
  indexes: [{ properties: ['sandboxId', 'createdAt'] }],
});

export const SandboxOperation = defineEntity({
  name: 'sandboxOperations',
  properties: {
    id: p.text().primary(),
    workspaceId: p.text(),
    sandboxId: () => p.manyToOne(Sandbox).mapToPk().fieldName('sandbox_id').deleteRule('cascade').index(),
    memberId: () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade'),
    action: p.json<SandboxAction>(),
    status: p.text().$type<OperationStatus>().default('pending'),
    error: p.text().nullable(),
    path: p.text().nullable(),
    /** The snapshot with what a restore or a reset overwrote. */
    savedAs: p.text().nullable(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
});

/** One state of a sandbox: the root of a tree in its store. */
export const Snapshot = defineEntity({
  name: 'snapshots',
  properties: {
    id: p.text().primary(),
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade'),
    storeId: () => p.manyToOne(SnapshotStore).mapToPk().fieldName('store_id').deleteRule('cascade').index(),
    sandboxId: () => p.manyToOne(Sandbox).mapToPk().fieldName('sandbox_id').deleteRule('cascade'),
    number: p.integer(),
    root: p.text(),
    /** Files and links. */
    files: p.integer(),
    bytes: p.bigint('number'),
    /** The first of the paths that could not be saved. */
    skipped: p.json<SkippedPath[]>(),
    skippedCount: p.integer(),
    runId: p.text().nullable(),
    callId: p.text().nullable(),
    /** A restore or download is reading it, so it is not pruned before then. */
    heldUntil: p.datetime().nullable(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
  uniques: [{ properties: ['sandboxId', 'number'] }],
});
