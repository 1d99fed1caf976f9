// The routes of each setting that has a `path`: `client.settings.retention()` and `client.settings.setRetention(…)`.
import type { z } from 'zod';
import { withSeen, type WithSeen } from '../common.ts';
import { route, type Route } from '../route.ts';
import { setterOf, SETTINGS, type Setting, type SettingName, type SettingValue } from '../settings.ts';

type Served = { [Name in SettingName]: (typeof SETTINGS)[Name] extends { path: string } ? Name : never }[SettingName];
type Reading<Name extends Served> = {
  address: 'GET /';
  id: string;
  summary: string;
  returns: z.ZodType<SettingValue<Name>>;
};
type Body<Name extends Served> = WithSeen<Partial<z.input<(typeof SETTINGS)[Name]['schema']>>>;

type SettingRoutes = { [Name in Served]: Reading<Name> } & {
  [Name in Served as `set${Capitalize<Name>}`]: Reading<Name> & { body: z.ZodType<Body<Name>, Body<Name>> };
};

function routesOf([name, { path, schema, about, partial }]: [string, Setting]): [string, Route][] {
  if (!path) return [];
  const id = path.replaceAll(/[/-](.)/g, (_match, letter: string) => letter.toUpperCase());
  const read = route(`GET ${path}`, { id: `get${id}`, summary: `See ${about}`, returns: schema });
  const save = route(`${partial ? 'PATCH' : 'PUT'} ${path}`, {
    id: `${partial ? 'change' : 'set'}${id}`,
    summary: `Change ${about}`,
    body: withSeen(partial ? schema.partial() : schema),
    returns: schema,
  });
  return [
    [name, read],
    [setterOf(name), save],
  ];
}

export const settings = Object.fromEntries(Object.entries<Setting>(SETTINGS).flatMap(routesOf)) as SettingRoutes;
