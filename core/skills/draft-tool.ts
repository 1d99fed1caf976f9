import { posix } from 'node:path';
import { z } from 'zod';
import { Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { statPath, zipFolder } from '../snapshots/index.ts';
import { findActor } from '../tenancy/actor.ts';
import { defineTool, type Tool } from '../tools/tool.ts';
import { discover } from './discover.ts';
import { ownerFor, storeVersion } from './versions.ts';
import { readArchive, readZip } from './zip.ts';

/** The draft is that of the member whom the run acts as. A repeat adds no second version. */
export const createDraftSkill = (deps: Pick<Services, 'db' | 'objects'>): Tool =>
  defineTool({
    name: 'draft_skill',
    description: 'Submit a folder with a SKILL.md as a draft skill, for the person to review and publish.',
    input: z.object({ path: z.string().min(1) }),
    leadOnly: true,
    effect: 'reads',
    title: ({ path }) => `Draft a skill from ${path}`,
    async run({ path: given }, { sandbox: { saver }, run: { id: runId, conversationId, memberId } }) {
      const path = given.replace(/\/SKILL\.md$/i, '');
      const actor = await findActor(deps.db, memberId);
      if (!actor) throw new Refusal('forbidden', 'The member who asked for this has left the workspace.');
      const snapshot = await saver.record({ kind: 'checkpoint', title: 'Draft a skill', conversationId, runId });
      if ((await statPath(deps, snapshot, path, { follow: true }))?.kind !== 'folder') {
        throw new Refusal('invalid', `${path} is not a folder in /workspace. Write SKILL.md into one first.`);
      }
      const zip = await readArchive(zipFolder(deps, snapshot, path));
      const { skills, problems } = discover(await readZip(zip), posix.basename(path));
      const [found] = skills;
      if (!found || skills.length > 1 || problems.length > 0) {
        const reasons = problems.map((problem) => `${problem.path}: ${problem.message}`).join('\n');
        throw new Refusal(
          'invalid',
          `Nothing was drafted. ${reasons || 'It holds several skills: name the folder of one.'}`,
        );
      }
      await deps.db
        .transaction()
        .execute((tx) => storeVersion(tx, ownerFor(actor, 'draft'), found, 'Drafted by the agent'));
      const next = `No run uses it until the person publishes it, under Settings > Skills or with \`perdure skills publish ${found.name}\`.`;
      return { text: [`Drafted ${found.name}. ${next}`, ...found.warnings].join('\n') };
    },
  });
