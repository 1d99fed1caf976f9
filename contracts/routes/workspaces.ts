import { z } from 'zod';
import { withSeen } from '../common.ts';
import { route } from '../route.ts';
import { ChangePersona, CreateApiKey, CreatedApiKey, DeleteWorkspace, Named, Persona, Workspace } from '../tenancy.ts';
import { AppliedFile, ApplyOptions, WorkspaceFile } from '../workspace-file.ts';

export const workspaces = {
  list: route('GET /workspaces', {
    id: 'listWorkspaces',
    summary: 'List your workspaces',
    returns: z.array(Workspace),
  }),
  /** In this organization, with you as its owner. */
  create: route('POST /workspaces', {
    id: 'createWorkspace',
    summary: 'Add a workspace to the organization',
    body: Named,
    positional: 'name',
    status: 201,
    returns: Workspace,
  }),
  createOrganization: route('POST /organizations', {
    id: 'createOrganization',
    summary: 'For operators: add an organization, with its first workspace',
    body: Named,
    positional: 'name',
    status: 201,
    returns: Workspace,
  }),
  createKey: route('POST /workspaces/:id/keys', {
    id: 'createKeyElsewhere',
    summary: 'For operators: make a key for another of your workspaces',
    body: CreateApiKey,
    status: 201,
    returns: CreatedApiKey,
  }),
  rename: route('PATCH /workspace', {
    id: 'renameWorkspace',
    summary: 'Rename the workspace',
    body: withSeen(Named),
    positional: 'name',
    returns: Workspace,
  }),
  renameOrganization: route('PATCH /organization', {
    id: 'renameOrganization',
    summary: 'Rename the organization',
    body: withSeen(Named),
    positional: 'name',
    returns: Workspace,
  }),
  /** With all its data, for good. `name` must be the workspace's. */
  delete: route('DELETE /workspace', {
    id: 'deleteWorkspace',
    summary: 'Delete the workspace with all its data',
    query: DeleteWorkspace,
    positional: 'name',
    repeatable: false,
  }),
  apply: route('PATCH /workspace-file', {
    id: 'applyWorkspaceFile',
    summary: 'Set the sections given, all or none',
    query: ApplyOptions,
    body: WorkspaceFile,
    returns: AppliedFile,
  }),
  export: route('GET /workspace-file', {
    id: 'exportWorkspaceFile',
    summary: "Get the workspace's configuration",
    returns: WorkspaceFile,
  }),
};

export const persona = {
  get: route('GET /persona', {
    id: 'getPersona',
    summary: "Get the agent's name and persona",
    returns: Persona,
  }),
  change: route('PATCH /persona', {
    id: 'changePersona',
    summary: 'Change either, as a new version',
    body: withSeen(ChangePersona),
    returns: Persona,
  }),
  history: route('GET /persona/history', {
    id: 'listPersonas',
    summary: 'List its versions, newest first',
    returns: z.array(Persona),
  }),
};
