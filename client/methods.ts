import type { z } from 'zod';
import type { RunEvent } from '../contracts/events.ts';
import type { ParamNames, Params, Parsed, Route } from '../contracts/route.ts';
import type * as table from '../contracts/routes/index.ts';
import { ADDRESSES, type Address } from './addresses.ts';
import { follow, type FollowOptions } from './follow.ts';
import type { Call, Http } from './http.ts';

type Table = typeof table;

type Values<Names, Fields> = { -readonly [At in keyof Names]: Fields[Names[At] & keyof Fields] };
type Argument<Value> = {} extends Value ? [fields?: Value] : [fields: Value];

/** A query's input is text, so only what may be left out is taken from it. */
type Query<Schema, Input = z.input<Schema>> = {
  [Name in keyof Input]: z.output<Schema>[Name & keyof z.output<Schema>];
};

type Fields<R, Value> = R extends { positional: infer Name extends keyof Value }
  ? [
      ...({} extends Pick<Value, Name> ? [value?: Value[Name]] : [value: Value[Name]]),
      ...(keyof Value extends Name ? [] : [fields?: Omit<Value, Name>]),
    ]
  : Argument<Value>;

type QueryOf<R> = R extends { query: infer Schema } ? Fields<R, Query<Schema>> : [];

type Sent<R> = R extends { returns: 'events' }
  ? [options?: FollowOptions]
  : R extends { body: 'bytes' }
    ? [content: Blob, ...QueryOf<R>, options?: Pick<Call, 'signal'>]
    : R extends { body: infer Schema }
      ? [...Fields<R, NonNullable<z.input<Schema>>>, ...QueryOf<R>]
      : QueryOf<R>;

type Result<R> = R extends { returns: 'events' }
  ? AsyncGenerator<RunEvent>
  : Promise<R extends { returns: 'bytes' } ? Response : R extends { returns: unknown } ? Parsed<R, 'returns'> : void>;

type MethodOf<R> = R extends Route
  ? (...args: [...Extract<Values<ParamNames<R['address']>, Params<R>>, unknown[]>, ...Sent<R>]) => Result<R>
  : never;

/** A method for each route. It takes the path's parameters in order, then the body, then the query. */
export type Methods = {
  [Resource in keyof Table]: { [Name in keyof Table[Resource]]: MethodOf<Table[Resource][Name]> };
};

export function createMethods(http: Http): Methods {
  const methods = Object.entries(ADDRESSES).map(([resource, addresses]) => [
    resource,
    Object.fromEntries(
      Object.entries(addresses).map(([name, to]) => [name, (...args: unknown[]) => call(http, to, args)]),
    ),
  ]);
  // The types above and `call` read the same table.
  return Object.fromEntries(methods) as Methods;
}

function call(http: Http, address: Address, args: unknown[]): unknown {
  const [method, , { body, positional, returns, repeatable } = {}] = address;
  const path = fillPath(address, args);
  if (returns === 'events') return follow(http, path, args[0] as FollowOptions | undefined);

  const takeFields = (plain?: string): {} => ({ ...(plain && { [plain]: args.shift() }), ...(args.shift() as {}) });
  const request: Call = { repeatable };
  if (body === 'bytes') request.body = args.shift() as Blob;
  if (body === 'json') request.json = takeFields(positional);
  request.query = takeFields(body ? undefined : positional);
  if (body === 'bytes') Object.assign(request, args.shift());
  const sent = http.send(method, path, request);
  if (returns === 'bytes') return sent;
  return sent.then(async (response) => (response.status === 204 ? undefined : http.parse(await response.text())));
}

/** Takes the path's parameters from the start of `args`. They are escaped, so that none can change the route. */
export function fillPath([, path]: Address, args: unknown[]): string {
  return path.replaceAll(/:\w+/g, () => encodeURIComponent(String(args.shift())));
}
