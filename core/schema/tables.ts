import type { EntitySchemaWithMeta } from '@mikro-orm/core';
import type { InferKyselyTable } from '@mikro-orm/postgresql';

type Subject =
  | typeof import('../agent/entities.ts')
  | typeof import('../approvals/entities.ts')
  | typeof import('../artifacts/entities.ts')
  | typeof import('../audit/entities.ts')
  | typeof import('../automations/entities.ts')
  | typeof import('../brand/entities.ts')
  | typeof import('../channels/entities.ts')
  | typeof import('../connectors/entities.ts')
  | typeof import('../conversations/entities.ts')
  | typeof import('../egress/entities.ts')
  | typeof import('../events/entities.ts')
  | typeof import('../git/entities.ts')
  | typeof import('../langgraph/entities.ts')
  | typeof import('../memory/entities.ts')
  | typeof import('../models/entities.ts')
  | typeof import('../monitoring/entities.ts')
  | typeof import('../platform/entities.ts')
  | typeof import('../previews/entities.ts')
  | typeof import('../runs/entities.ts')
  | typeof import('../sandboxes/entities.ts')
  | typeof import('../secrets/entities.ts')
  | typeof import('../skills/entities.ts')
  | typeof import('../snapshots/entities.ts')
  | typeof import('../team/entities.ts')
  | typeof import('../tenancy/entities.ts')
  | typeof import('../terminals/entities.ts')
  | typeof import('../usage/entities.ts')
  | typeof import('../web/entities.ts');

type EntitiesOf<Module> = Module extends unknown ? Extract<Module[keyof Module], EntitySchemaWithMeta> : never;

/** An entity's name is its table's in queries. Postgres has it in snake case. */
type TablesByName = {
  [Entity in EntitiesOf<Subject> as Entity['name']]: InferKyselyTable<Entity, { columnNamingStrategy: 'property' }>;
};

// Merged in, since the platform cannot import the subjects above it.
declare module '../platform/database.ts' {
  interface Tables extends TablesByName {}
}
