import type { ReplaceSecret, RevealedSecret } from '../../contracts/automations.ts';
import type { WithSeen } from '../../contracts/common.ts';
import type { CreatedTrigger, SetTrigger, Trigger } from '../../contracts/triggers.ts';
import { recordAudit } from '../audit/record.ts';
import { publicUrl } from '../platform/addresses.ts';
import type { Config } from '../platform/config.ts';
import { updateRow, type Database, type Transaction } from '../platform/database.ts';
import { notFound } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { refuseStaleSave } from '../platform/stale-saves.ts';
import { decrypt, encrypt, type Cell } from '../secrets/encryption.ts';
import type { Actor } from '../tenancy/actor.ts';
import { getAutomation, lockToChange, requireOwner, type TriggerRow } from './access.ts';
import { checkConditions } from './event-fields.ts';
import { checkSecret, generateSecret } from './signing.ts';
import { storeAutomation } from './store.ts';
import { checkTemplate } from './template.ts';
import { viewAutomations } from './views.ts';

const cellOf = (id: string): Cell => ({ table: 'automations', column: 'encryptedSecret', id });

export function secretOfTrigger(config: Config, { id, encryptedSecret }: TriggerRow): string {
  return decrypt(config, cellOf(id), encryptedSecret ?? '');
}

export async function listTriggers(db: Database, config: Config, actor: Actor, onlyId?: string): Promise<Trigger[]> {
  return (await viewAutomations(db, actor, 'trigger', onlyId)).map(({ row, view }) => ({
    ...view,
    definition: row.definition,
    url: `${publicUrl(config)}/api/v1/hooks/${row.id}`,
  }));
}

export async function getTrigger(db: Database, config: Config, actor: Actor, idOrName: string): Promise<Trigger> {
  const { id } = await getAutomation(db, actor, { kind: 'trigger', id: idOrName });
  const [trigger] = await listTriggers(db, config, actor, id);
  if (!trigger) throw notFound('trigger', idOrName);
  return trigger;
}

export async function createTrigger(
  tx: Transaction,
  config: Config,
  actor: Actor,
  { secret = generateSecret(), ...definition }: SetTrigger,
): Promise<CreatedTrigger> {
  const id = await storeTrigger(tx, config, actor, { ...definition, secret }, {});
  return { ...(await getTrigger(tx, config, actor, id)), secret };
}

export async function changeTrigger(
  tx: Transaction,
  config: Config,
  actor: Actor,
  idOrName: string,
  { secret, seen, ...definition }: WithSeen<SetTrigger>,
): Promise<Trigger> {
  const old = await lockToChange(tx, actor, { kind: 'trigger', id: idOrName });
  requireOwner(actor, old, 'change it');
  refuseStaleSave(seen, old.definition, definition);
  await storeTrigger(tx, config, actor, { ...definition, secret: secret ?? secretOfTrigger(config, old) }, { old });
  return getTrigger(tx, config, actor, old.id);
}

/** Makes one, or changes `old`. Returns its id. */
export async function storeTrigger(
  tx: Transaction,
  config: Config,
  actor: Actor,
  { secret, ...definition }: SetTrigger & { secret: string },
  { old, fromFile }: { old?: TriggerRow; fromFile?: boolean },
): Promise<string> {
  checkTemplate(definition.prompt);
  checkConditions(definition);
  checkSecret(definition.signature, secret);
  const id = old?.id ?? newId('trg');
  // Even one that stays, since a new ciphertext is how API processes learn of a change.
  const encryptedSecret = encrypt(config, cellOf(id), secret);
  await storeAutomation(tx, actor, { id, kind: 'trigger', definition, encryptedSecret, fromFile }, old);
  return id;
}

/** The old one stops working at once. */
export async function replaceTriggerSecret(
  tx: Transaction,
  config: Config,
  actor: Actor,
  idOrName: string,
  { secret = generateSecret() }: ReplaceSecret,
): Promise<RevealedSecret> {
  const trigger = await lockToChange(tx, actor, { kind: 'trigger', id: idOrName });
  const { id, name, definition } = trigger;
  requireOwner(actor, trigger, 'replace its secret');
  checkSecret(definition.signature, secret);
  await updateRow(tx, 'automations', id, { encryptedSecret: encrypt(config, cellOf(id), secret) });
  await recordAudit(tx, { ...actor, action: 'trigger.secret-replaced', target: id, details: { name } });
  return { secret };
}
