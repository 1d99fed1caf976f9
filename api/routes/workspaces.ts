import { deleteWorkspace } from '../../core/actions/delete-workspace.ts';
import { AUTOMATION_SECTIONS } from '../../core/automations/sections.ts';
import { deleteAutomationsOf } from '../../core/automations/workspace-states.ts';
import { CHANNELS_SECTION } from '../../core/channels/section.ts';
import { SECTIONS } from '../../core/settings/sections.ts';
import { applyWorkspaceFile, exportWorkspaceFile } from '../../core/settings/workspace-file.ts';
import { createKeyElsewhere } from '../../core/team/keys.ts';
import { changePersona, getPersona, listPersonas } from '../../core/team/persona.ts';
import {
  createOrganization,
  createWorkspace,
  listWorkspaces,
  renameOrganization,
  renameWorkspace,
} from '../../core/team/workspaces.ts';
import type { Handlers } from '../routes.ts';

const ALL_SECTIONS = [...SECTIONS, CHANNELS_SECTION, ...AUTOMATION_SECTIONS];

export const workspaces: Handlers<'workspaces'> = (services) => {
  const { db, outbox } = services;
  return {
    list: ({ actor }) => listWorkspaces(db, actor),
    create: ({ actor, body }) => createWorkspace(db, actor, body.name),
    createOrganization: ({ actor, body }) => createOrganization(db, actor, body.name),
    createKey: ({ actor, params, body }) => createKeyElsewhere(db, actor, params.id, body),
    rename: ({ actor, body }) => renameWorkspace(db, actor, body),
    renameOrganization: ({ actor, body }) => renameOrganization(db, actor, body),
    delete: ({ actor, query }) => deleteWorkspace({ db, outbox }, actor, query.name, deleteAutomationsOf),
    apply: ({ actor, body, query }) => applyWorkspaceFile(services, actor, body, ALL_SECTIONS, query),
    export: ({ actor }) => exportWorkspaceFile(services, actor, ALL_SECTIONS),
  };
};

export const persona: Handlers<'persona'> = ({ db }) => ({
  get: ({ actor }) => getPersona(db, actor),
  change: ({ actor, body }) => db.transaction().execute((tx) => changePersona(tx, actor, body)),
  history: ({ actor }) => listPersonas(db, actor),
});
