import { z } from 'zod';
import { Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { truncate } from '../platform/text.ts';
import { changeRun } from '../runs/active-run.ts';
import { defineTool, type Searchable, type Tool } from '../tools/tool.ts';
import { markLoaded, pinOf } from './in-runs.ts';
import { openSkill } from './loading.ts';
import { toSkillName } from './manifest.ts';
import { closestTo, describePinned } from './offered.ts';

const NAME = 'load_skill';
/** Several loads in one reply share little room, and half a skill is of little use. */
const LEAST_BYTES = 6000;

export const createLoadSkill = ({ db }: Pick<Services, 'db'>): Tool =>
  defineTool({
    name: NAME,
    description: "Get a skill's instructions and files.",
    input: z.object({ name: z.string().min(1).max(500) }),
    // The calls after it need its files, and are bound by its `allowed-tools`.
    effect: 'ordered',
    isOffered: (_run, { skills }) => skills.some(({ manual }) => !manual),
    exemptFromSkills: () => true,
    guidance: {
      section: ({ skills }) => [`Skills. If one fits the task, call ${NAME} with its name before you begin`, ...skills],
    },
    alsoFoundAs: (skills) => skills.map(asTool),
    title: ({ name }) => `Load the skill ${name}`,
    async run({ name }, { ref, run, call, setup }) {
      const offered = setup.skills.filter(({ manual }) => !manual);
      const skill = offered.find((one) => one.name === toSkillName(name));
      if (!skill) {
        const problem = `There is no skill "${truncate(name, 100)}". The closest:`;
        throw new Refusal('not_found', [problem, ...closestTo(name, await describePinned(db, offered))].join('\n- '));
      }
      const { text, loaded } = await openSkill(db, run, skill, { bytes: Math.max(call.resultLimit, LEAST_BYTES) });
      await changeRun(db, ref, (log, current) => markLoaded(log, current, loaded));
      return { text, pin: pinOf(skill.name) };
    },
  });

function asTool(line: string): Searchable {
  const name = line.split(':', 1)[0];
  const parameters = { type: 'object', properties: { name: { const: name } }, required: ['name'] };
  const description = `Get the instructions of ${line}`;
  return { name: NAME, ownName: name, listedAs: `${name} skill`, description, parameters };
}
