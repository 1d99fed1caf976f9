import { splitAddress, type Method, type Route } from '../contracts/route.ts';
import * as table from '../contracts/routes/index.ts';

type Table = typeof table;

/** What it takes to call a route. */
export interface Address {
  method: Method;
  path: string;
  positional?: string;
  body?: 'json' | 'bytes';
  returns?: 'bytes' | 'events';
  repeatable?: boolean;
}

function addressOf(route: Route): Address {
  const { positional, body, returns, repeatable } = route;
  return {
    ...splitAddress(route),
    positional,
    body: typeof body === 'object' ? 'json' : body,
    returns: typeof returns === 'string' ? returns : undefined,
    repeatable,
  };
}

/** A build puts this value in the place of this file, so that no client loads the schemas or zod. */
export const ADDRESSES = Object.fromEntries(
  Object.entries(table).map(([resource, routes]) => [
    resource,
    Object.fromEntries(Object.entries<Route>(routes).map(([name, route]) => [name, addressOf(route)])),
  ]),
) as { [Resource in keyof Table]: Record<keyof Table[Resource], Address> };
