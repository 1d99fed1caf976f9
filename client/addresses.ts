import { splitAddress, takesIdempotencyKey, type Method, type Route } from '../contracts/route.ts';
import * as table from '../contracts/routes/index.ts';

type Table = typeof table;

interface Manner {
  body?: 'json' | 'bytes';
  positional?: string;
  returns?: 'bytes' | 'events';
  repeatable?: boolean;
}

/** What it takes to call a route. Every page of the console loads them all, so each is short. */
export type Address = [method: Method, path: string, manner?: Manner];

function addressOf(route: Route): Address {
  const { method, path } = splitAddress(route);
  const { body, positional, returns, repeatable } = route;
  const manner: Manner = {
    body: typeof body === 'object' ? 'json' : body,
    positional,
    returns: typeof returns === 'string' ? returns : undefined,
    repeatable: method === 'POST' && !takesIdempotencyKey(route) ? (repeatable ?? false) : repeatable,
  };
  return Object.values(manner).some((value) => value !== undefined) ? [method, path, manner] : [method, path];
}

/** A build puts this value in the place of this file, so that no client loads the schemas or zod. */
export const ADDRESSES = Object.fromEntries(
  Object.entries(table).map(([resource, routes]) => [
    resource,
    Object.fromEntries(Object.entries<Route>(routes).map(([name, route]) => [name, addressOf(route)])),
  ]),
) as { [Resource in keyof Table]: Record<keyof Table[Resource], Address> };
