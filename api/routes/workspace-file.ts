import { AppliedFile, ApplyOptions, WorkspaceFile } from '../../contracts/workspace-file.ts';
import { applyWorkspaceFile, exportWorkspaceFile } from '../../core/actions/workspace-file/apply.ts';
import { SECTIONS } from '../../core/actions/workspace-file/sections.ts';
import { AUTOMATION_SECTIONS } from '../../core/automations/sections.ts';
import { CHANNELS_SECTION } from '../../core/channels/section.ts';
import type { Routes } from '../routes.ts';

const ALL_SECTIONS = [...SECTIONS, CHANNELS_SECTION, ...AUTOMATION_SECTIONS];

export const workspaceFileRoutes: Routes = (api, services) => {
  api.get(
    '/workspace-file',
    {
      schema: {
        operationId: 'exportWorkspaceFile',
        summary: "Get the workspace's configuration",
        response: { 200: WorkspaceFile },
      },
    },
    ({ actor }) => exportWorkspaceFile(services, actor, ALL_SECTIONS),
  );

  api.patch(
    '/workspace-file',
    {
      schema: {
        operationId: 'applyWorkspaceFile',
        summary: 'Set the sections given, all or none',
        querystring: ApplyOptions,
        body: WorkspaceFile,
        response: { 200: AppliedFile },
      },
    },
    ({ actor, body, query }) => applyWorkspaceFile(services, actor, body, ALL_SECTIONS, query),
  );
};
