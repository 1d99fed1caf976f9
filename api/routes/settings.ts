import { SETTINGS, setterOf, type SettingName } from '../../contracts/settings.ts';
import { changeSetting } from '../../core/settings/save.ts';
import type { Actor } from '../../core/tenancy/actor.ts';
import { readSetting } from '../../core/tenancy/settings.ts';
import type { Handlers } from '../routes.ts';

type Request = { actor: Actor; body: object };

export const settings: Handlers<'settings'> = ({ db }) =>
  Object.fromEntries(
    (Object.keys(SETTINGS) as SettingName[]).flatMap((name) => [
      [name, ({ actor }: Request) => readSetting(db, actor, name)],
      [setterOf(name), ({ actor, body }: Request) => changeSetting(db, actor, name, body)],
    ]),
  ) as never;
