import { Resume, type AutomationKind } from '../../contracts/automations.ts';
import type { PageQuery } from '../../contracts/common.ts';
import { getFiring, listFirings } from '../../core/automations/firings.ts';
import { pauseAutomation, resumeAutomation, takeOver } from '../../core/automations/pausing.ts';
import {
  changeSchedule,
  getSchedule,
  listSchedules,
  previewTimes,
  storeSchedule,
} from '../../core/automations/schedules.ts';
import { fireByHand } from '../../core/automations/start-firings.ts';
import { deleteAutomation } from '../../core/automations/store.ts';
import {
  changeTrigger,
  createTrigger,
  getTrigger,
  listTriggers,
  replaceTriggerSecret,
} from '../../core/automations/triggers.ts';
import { countNotices } from '../../core/automations/views.ts';
import type { Database, Transaction } from '../../core/platform/database.ts';
import type { Services } from '../../core/platform/services.ts';
import type { Actor } from '../../core/tenancy/actor.ts';
import type { Handlers } from '../routes.ts';

type Get<View> = (db: Database, actor: Actor, idOrName: string) => Promise<View>;
type Asking<More = unknown> = { actor: Actor; params: { id: string } } & More;

/** What schedules and triggers have alike. */
function automationHandlers<View>(
  { db, config }: Pick<Services, 'db' | 'config'>,
  kind: AutomationKind,
  get: Get<View>,
) {
  const change = (actor: Actor, id: string, how: (tx: Transaction) => Promise<void>): Promise<View> =>
    db.transaction().execute(async (tx) => {
      await how(tx);
      return get(tx, actor, id);
    });

  return {
    get: ({ actor, params }: Asking) => get(db, actor, params.id),
    delete: ({ actor, params: { id } }: Asking) =>
      db.transaction().execute((tx) => deleteAutomation(tx, actor, { kind, id })),
    pause: ({ actor, params: { id } }: Asking) => change(actor, id, (tx) => pauseAutomation(tx, actor, { kind, id })),
    resume: ({ actor, params: { id }, body }: Asking<{ body?: Resume | null }>) =>
      change(actor, id, (tx) => resumeAutomation(tx, actor, { kind, id }, body ?? Resume.parse({}))),
    takeOver: ({ actor, params: { id } }: Asking) =>
      change(actor, id, (tx) => takeOver(tx, config, actor, { kind, id })),
    history: ({ actor, params: { id }, query }: Asking<{ query: PageQuery }>) =>
      listFirings(db, actor, { kind, id }, query),
  };
}

export const automations: Handlers<'automations'> = ({ db }) => ({
  countNotices: ({ actor }) => countNotices(db, actor),
});

export const schedules: Handlers<'schedules'> = (services) => {
  const { db, config } = services;
  return {
    list: ({ actor }) => listSchedules(db, config, actor),
    change: async ({ actor, params, body }) => {
      const id = await db.transaction().execute((tx) => changeSchedule(tx, actor, params.id, body));
      return getSchedule(db, config, actor, id);
    },
    create: async ({ actor, body }) => {
      const id = await db.transaction().execute((tx) => storeSchedule(tx, actor, body));
      return getSchedule(db, config, actor, id);
    },
    preview: ({ body }) => previewTimes(db, body),
    run: ({ actor, params: { id } }) => fireByHand(services, actor, { kind: 'schedule', id }),
    ...automationHandlers({ db, config }, 'schedule', (tx, ...which) => getSchedule(tx, config, ...which)),
  };
};

export const triggers: Handlers<'triggers'> = (services) => {
  const { db, config } = services;
  return {
    list: ({ actor }) => listTriggers(db, config, actor),
    change: ({ actor, params, body }) =>
      db.transaction().execute((tx) => changeTrigger(tx, config, actor, params.id, body)),
    create: ({ actor, body }) => db.transaction().execute((tx) => createTrigger(tx, config, actor, body)),
    replaceSecret: ({ actor, params, body }) =>
      db.transaction().execute((tx) => replaceTriggerSecret(tx, config, actor, params.id, body ?? {})),
    event: ({ actor, params: { id, firingId } }) => getFiring(db, actor, { kind: 'trigger', id }, firingId),
    replay: ({ actor, params: { id, firingId } }) => fireByHand(services, actor, { kind: 'trigger', id }, firingId),
    ...automationHandlers({ db, config }, 'trigger', (tx, ...which) => getTrigger(tx, config, ...which)),
  };
};
