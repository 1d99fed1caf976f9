import { z } from 'zod';
import type { FileInfo } from '../../contracts/files.ts';
import { Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { describeOutdated, outdatedIn, statPath } from '../snapshots/index.ts';
import { splitPath } from '../snapshots/paths.ts';
import { defineTool, type Tool } from '../tools/tool.ts';
import { addVersion } from './artifacts.ts';
import { storeMissingResults } from './formulas.ts';

const NOT_COMPUTED =
  " A workbook's formulas could not be computed. Tell the person that only Excel will show their results.";

export const createPresentFiles = (deps: Pick<Services, 'db' | 'objects'>): Tool =>
  defineTool({
    name: 'present_files',
    description:
      'Hand finished files to the person, who can then preview and download them. Presenting a path again makes a new version. A preview has no network, so a web page must load nothing from a CDN.',
    brief: 'Hand files that you made over to the person.',
    input: z.object({ paths: z.array(z.string().min(1)).min(1).max(50).describe('Files in /workspace.') }),
    leadOnly: true,
    // Storing a workbook's results is safe to repeat, and the call takes its own snapshot.
    effect: 'reads',
    exemptFromSkills: () => true,
    writtenBy: 'us',
    guidance: {
      finish: 'Hand finished files over with present_files.',
      short: ['When you have saved a chart or a document, call present_files with its path.'],
    },
    title: ({ paths }) => `Present ${paths.join(', ')}`,
    async run({ paths }, { sandbox, run: { workspaceId, conversationId, id: runId } }) {
      const origin = { workspaceId, conversationId, runId };
      const isComputed = await storeMissingResults(sandbox, paths);
      const snapshot = await sandbox.saver.record({
        kind: 'checkpoint',
        title: 'Present files',
        conversationId,
        runId,
      });
      const files: FileInfo[] = [];
      for (const path of paths) {
        const file = await statPath(deps, snapshot, path, { follow: true });
        const outdated = outdatedIn(snapshot).filter((one) => one === (file?.path ?? splitPath(path).join('/')));
        if (outdated.length > 0) throw new Refusal('conflict', `Nothing was presented. ${describeOutdated(outdated)}`);
        if (file?.kind !== 'file') {
          const problem = file ? `is a ${file.kind}. Name the files themselves, or zip them` : 'does not exist';
          throw new Refusal('invalid', `Nothing was presented: ${path} ${problem}.`);
        }
        files.push(file);
      }
      const artifacts = [];
      for (const file of files) artifacts.push(await addVersion(deps.db, origin, snapshot.id, file));
      const listed = artifacts.map(({ path, version }) => `${path} (version ${version})`);
      const text = `Presented ${listed.join(', ')}.${isComputed ? '' : NOT_COMPUTED}`;
      return { text, view: { kind: 'artifacts', artifacts } };
    },
  });
