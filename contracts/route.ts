import type { z } from 'zod';

export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

interface RouteOptions {
  /** The operation's id in OpenAPI. */
  id: string;
  summary: string;
  description?: string;
  /** Without it, each `:name` of the path is an id. */
  params?: z.ZodObject;
  query?: z.ZodType;
  /** Bytes are left unread, whatever type they claim, for the handler to stream. */
  body?: z.ZodType | 'bytes';
  /** Bytes are a download, and events are a conversation's log as server-sent events. */
  returns?: z.ZodType | 'bytes' | 'events';
  /** 200 by default, or 204 if it returns nothing. */
  status?: number;
  /** It needs no key or session. */
  public?: true;
  /**
   * Whether the client may send it again when the server was away. True by default for all but POST, which the client
   * by default sends with an idempotency key, and repeats only if no answer came.
   */
  repeatable?: boolean;
  /** A field of the body, or else of the query, that the client takes as a plain argument: `rename(name)`. */
  positional?: string;
  /** A field of the body whose numbers are kept as they were written. */
  exact?: string;
  bodyLimit?: number;
}

/** The path is under /api/v1. */
export type Route = RouteOptions & { address: `${Method} /${string}` };

/** Declares a route. The server, OpenAPI, the client and the console's query keys all follow from it. */
export function route<const Address extends Route['address'], const Options extends RouteOptions>(
  address: Address,
  options: Options,
): Options & { address: Address } {
  return { ...options, address };
}

export function splitAddress({ address }: Route): { method: Method; path: string } {
  const [method, path] = address.split(' ') as [Method, string];
  return { method, path };
}

/** A key is a member's own, and a body that is streamed cannot be compared with the first. */
export function takesIdempotencyKey({ address, body, public: isPublic }: Route): boolean {
  return address.startsWith('POST') && !isPublic && body !== 'bytes';
}

/** The names of a path's parameters, in order. */
export type ParamNames<Path> = Path extends `${string}:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? [Name, ...ParamNames<Tail>]
    : [Rest]
  : [];

/** One part of a request or its answer, as its schema gives it. */
export type Parsed<R, Part extends string> =
  R extends Record<Part, infer Schema extends z.ZodType> ? z.output<Schema> : undefined;

export type Params<R extends Route> = R extends { params: z.ZodType }
  ? Parsed<R, 'params'>
  : Record<ParamNames<R['address']>[number], string>;
