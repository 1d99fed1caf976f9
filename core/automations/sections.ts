// The workspace file manages what it has made. What people set up by other means is neither exported nor removed.
import { isDeepStrictEqual } from 'node:util';
import { namedList, type AutomationKind } from '../../contracts/automations.ts';
import { ScheduleDefinition } from '../../contracts/schedules.ts';
import { SetTrigger, TriggerDefinition } from '../../contracts/triggers.ts';
import { SetWebhook } from '../../contracts/webhooks.ts';
import { updateRow, type Database, type Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { readIfIntact } from '../secrets/encryption.ts';
import { defineSection, type Section } from '../settings/section.ts';
import type { Actor } from '../tenancy/actor.ts';
import { requireOwner, selectVisible, type AutomationRow } from './access.ts';
import { storeSchedule } from './schedules.ts';
import { deleteAutomation } from './store.ts';
import { secretOfTrigger, storeTrigger } from './triggers.ts';
import { changeWebhook, createWebhook, deleteWebhook } from './webhooks.ts';

const NEEDS_SECRET = 'It is new, so it needs a secret. Name a variable that holds one with secretFromEnv.';

export const AUTOMATION_SECTIONS: Section[] = [
  defineSection({
    name: 'webhooks',
    schema: namedList(SetWebhook),
    async read({ db, actor }) {
      const managed = (await findWebhooks(db, actor)).filter(({ fromFile }) => fromFile);
      return managed.map(({ name, url, events }) => ({ name, url, events }));
    },
    async apply({ tx, actor, config }, entries) {
      await reconcile('webhooks', entries, await findWebhooks(tx, actor), {
        remove: ({ id }) => deleteWebhook(tx, actor, id),
        async store(entry, old) {
          if (!old && !entry.secret) throw new Refusal('invalid', NEEDS_SECRET);
          if (!old) return createWebhook(tx, config, actor, entry, { fromFile: true });
          await updateRow(tx, 'webhooks', old.id, { fromFile: true });
          return changeWebhook(tx, config, actor, old.id, entry);
        },
      });
    },
  }),
  defineSection({
    name: 'schedules',
    schema: namedList(ScheduleDefinition),
    // Parsed, to put the fields back in their order.
    read: async ({ db, actor }) =>
      (await readManaged(db, actor, 'schedule')).map((one) => ScheduleDefinition.parse(one)),
    async apply({ tx, actor }, entries) {
      await reconcile('schedules', entries, await lockAll(tx, actor, 'schedule'), {
        remove: (old) => deleteAutomation(tx, actor, old),
        async store(entry, old) {
          if (needsStoring(actor, entry, old)) await storeSchedule(tx, actor, entry, { old, fromFile: true });
        },
      });
    },
  }),
  defineSection({
    name: 'triggers',
    schema: namedList(SetTrigger),
    read: async ({ db, actor }) => (await readManaged(db, actor, 'trigger')).map((one) => TriggerDefinition.parse(one)),
    async apply({ tx, actor, config }, entries) {
      await reconcile('triggers', entries, await lockAll(tx, actor, 'trigger'), {
        remove: (old) => deleteAutomation(tx, actor, old),
        async store({ secret: given, ...definition }, old) {
          const kept = old && readIfIntact(() => secretOfTrigger(config, old));
          const secret = given ?? kept;
          if (!secret) throw new Refusal('invalid', NEEDS_SECRET);
          if (!needsStoring(actor, definition, old) && secret === kept) return;
          await storeTrigger(tx, config, actor, { ...definition, secret }, { old, fromFile: true });
        },
      });
    },
  }),
];

async function reconcile<Entry extends { name: string }, Old extends { name: string; fromFile: boolean }>(
  section: string,
  entries: Entry[],
  existing: Old[],
  { store, remove }: { store: (entry: Entry, old?: Old) => Promise<unknown>; remove: (old: Old) => Promise<void> },
): Promise<void> {
  const byName = new Map(existing.map((old) => [old.name, old]));
  const named = new Set(entries.map(({ name }) => name));
  // First, so that their places are free in a workspace that is at its limit.
  for (const old of existing) if (old.fromFile && !named.has(old.name)) await remove(old);
  for (const [index, entry] of entries.entries()) {
    await store(entry, byName.get(entry.name)).catch((error: unknown) => {
      throw error instanceof Refusal ? new Refusal(error.code, `${section}.${index}: ${error.message}`) : error;
    });
  }
}

/** Whoever applies a change becomes the owner. An entry that is unchanged keeps the one that it has. */
function needsStoring(actor: Actor, definition: object, old: AutomationRow | undefined): boolean {
  if (old && !old.fromFile) requireOwner(actor, old, 'put it in the file');
  return !old?.fromFile || !isDeepStrictEqual(old.definition, definition);
}

async function lockAll<Kind extends AutomationKind>(tx: Transaction, actor: Actor, kind: Kind) {
  return (await selectVisible(tx, actor, kind).orderBy('id').forNoKeyUpdate().execute()) as AutomationRow<Kind>[];
}

async function readManaged(db: Database, actor: Actor, kind: AutomationKind): Promise<object[]> {
  const rows = await selectVisible(db, actor, kind).where('fromFile', '=', true).orderBy('name').execute();
  return rows.map(({ definition }) => definition);
}

function findWebhooks(db: Database, { workspaceId }: Actor) {
  return db.selectFrom('webhooks').selectAll().where('workspaceId', '=', workspaceId).orderBy('name').execute();
}
