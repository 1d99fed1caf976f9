import { defineEntity, p } from '@mikro-orm/core';
import type { RunLimits } from '../../contracts/agent.ts';
import type { ModelChoice } from '../../contracts/models.ts';
import type { ConnectorSetup } from '../connectors/in-runs.ts';
import type { GitSetup } from '../git/setup.ts';
import { Run } from '../runs/entities.ts';
import type { PinnedSkill } from '../skills/offered.ts';

/** What a run began with. It keeps that to its end, so that its prompt only ever grows. */
export const RunSetup = defineEntity({
  name: 'runSetups',
  properties: {
    runId: () => p.manyToOne(Run).mapToPk().fieldName('run_id').deleteRule('cascade').primary(),
    workspaceId: p.text(),
    setup: p.json<StoredSetup>(),
  },
});

export interface StoredSetup {
  system: string;
  /** For a small model. A run that began without one goes on with the whole prompt. */
  short?: { system: string; skills: string[] };
  tools: string[];
  connectors?: ConnectorSetup;
  git: GitSetup;
  limits: RunLimits;
  roleModel?: ModelChoice;
  /** For a helper: what the lead's role names. */
  leadModel?: ModelChoice;
  /** Those that it can delegate to. */
  roles: string[];
  skills: PinnedSkill[];
}
