import { sql } from 'kysely';
import type { Automation, AutomationKind, NoticeCount } from '../../contracts/automations.ts';
import type { Database } from '../platform/database.ts';
import { pick, withIsoTimes } from '../platform/rows.ts';
import { hasRole, type Actor } from '../tenancy/actor.ts';
import { findPromptRule, selectVisible, type AutomationRow } from './access.ts';

const OWNER_NAME = sql<string>`(
  select users.name from members join users on users.id = user_id where members.id = automations.member_id
)`;

const LAST_FIRING = sql<Automation['last']>`(
  select json_build_object('at', at, 'status', status) from firings where automation_id = automations.id
  order by at desc, id desc limit 1
)`;

const HIDDEN_PROMPT = '(Private to its owner)';

/** By name, each with what schedules and triggers show alike. */
export async function viewAutomations<Kind extends AutomationKind>(
  db: Database,
  actor: Actor,
  kind: Kind,
  onlyId?: string,
): Promise<{ row: AutomationRow<Kind>; view: Automation }[]> {
  const rows = await selectVisible(db, actor, kind)
    .select([OWNER_NAME.as('ownerName'), LAST_FIRING.as('last')])
    .where((eb) => eb.and({ id: onlyId }))
    .orderBy('name')
    .execute();
  const mayRead = await findPromptRule(db, actor);
  return rows.map(({ ownerName, last, ...row }) => {
    const promptHidden = !mayRead(row as AutomationRow);
    const definition = promptHidden ? { ...row.definition, prompt: HIDDEN_PROMPT } : row.definition;
    const isOver = kind === 'schedule' && !row.nextAt;
    const view: Automation = {
      ...withIsoTimes(pick(row, ['id', 'name', 'pauseReason', 'notice', 'fromFile', 'createdAt'])),
      ownerId: row.memberId,
      ownerName,
      status: row.pauseReason ? 'paused' : isOver ? 'finished' : 'active',
      promptHidden,
      last: last && { ...last, at: new Date(last.at).toISOString() },
    };
    return { row: { ...row, definition } as AutomationRow<Kind>, view };
  });
}

/** Those that paused themselves, and wait for this member: their own or, for an admin, also those with no owner. */
export async function countNotices(db: Database, actor: Actor): Promise<NoticeCount> {
  const { workspaceId, memberId } = actor;
  return db
    .selectFrom('automations')
    .select((eb) => eb.fn.countAll<number>().as('count'))
    .where('workspaceId', '=', workspaceId)
    .where('notice', 'is not', null)
    .where((eb) => eb.or({ memberId, pauseReason: hasRole(actor, 'admin') ? 'owner' : undefined }))
    .executeTakeFirstOrThrow();
}
