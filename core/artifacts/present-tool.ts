import { z } from 'zod';
import type { Services } from '../platform/services.ts';
import { defineTool, type Tool } from '../tools/tool.ts';
import { presentFiles } from './artifacts.ts';

export const createPresentFiles = (deps: Pick<Services, 'db' | 'objects'>): Tool =>
  defineTool({
    name: 'present_files',
    description:
      'Hand finished files to the person, who can then preview and download them. Presenting a path again makes a new version. A preview has no network, so a web page must load nothing from a CDN.',
    brief: 'Hand files that you made over to the person.',
    input: z.object({ paths: z.array(z.string().min(1)).min(1).max(50).describe('Files in /workspace.') }),
    leadOnly: true,
    effect: 'reads',
    exemptFromSkills: () => true,
    writtenBy: 'us',
    guidance: {
      finish: 'Hand finished files over with present_files.',
      short: ['When you have saved a chart or a document, call present_files with its path.'],
    },
    title: ({ paths }) => `Present ${paths.join(', ')}`,
    async run({ paths }, { sandbox, run: { workspaceId, conversationId, id: runId } }) {
      const artifacts = await presentFiles(deps, sandbox, { workspaceId, conversationId, runId }, paths);
      const listed = artifacts.map(({ path, version }) => `${path} (version ${version})`);
      return { text: `Presented ${listed.join(', ')}.`, view: { kind: 'artifacts', artifacts } };
    },
  });
