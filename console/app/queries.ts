import {
  MutationCache,
  QueryCache,
  QueryClient,
  useInfiniteQuery,
  useQuery,
  type keepPreviousData,
  type QueryKey,
  type UseInfiniteQueryResult,
  type UseQueryOptions,
  type UseQueryResult,
} from '@tanstack/react-query';
import type { Client, Page } from '../../client/index.ts';
import { client, codeOf } from './client.ts';

/** A method of the client, such as `topics.get`. */
type Name = { [Resource in keyof Client]: `${Resource}.${keyof Client[Resource] & string}` }[keyof Client];
type Method<N> = N extends `${infer Resource extends keyof Client}.${infer Own}`
  ? Client[Resource][Own & keyof Client[Resource]]
  : never;
type Args<N> = Method<N> extends (...args: infer Given) => unknown ? Given : never;
type Result<N> = Method<N> extends (...args: never) => Promise<infer Value> ? Value : never;
type Item<N> = Result<N> extends Page<infer One> ? One : never;

/** All that was read from a resource, or through one of its methods. */
export type Stale = keyof Client | Name;

export const queries = new QueryClient({
  queryCache: new QueryCache({ onError: (error, { queryKey }) => queryKey[1] !== 'me' && askAgainWho(error) }),
  mutationCache: new MutationCache({ onError: askAgainWho }),
  // The client already repeats what is worth repeating, and the server may be on this very machine.
  defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
});

/** A session may have ended, or a role changed. The shell finds out which. */
function askAgainWho(error: Error): void {
  if (['unauthenticated', 'forbidden'].includes(codeOf(error) ?? '')) void refresh('account.me');
}

export function keyOf(name: Stale, ...args: unknown[]): QueryKey {
  return [...name.split('.'), ...args];
}

export async function refresh(...stale: Stale[]): Promise<void> {
  await Promise.all(stale.map((name) => queries.invalidateQueries({ queryKey: keyOf(name) })));
}

/** What a method of the client answers, kept under its name and arguments. */
export function useRead<N extends Name, Data = Result<N>>(
  name: N,
  ...[args, options]: [] extends Args<N> ? Partial<Asking<N, Data>> : Asking<N, Data>
): UseQueryResult<NoInfer<Data>> {
  const given = args ?? [];
  return useQuery({ queryKey: keyOf(name, ...given), queryFn: () => call<Result<N>>(name, given), ...options });
}

type Asking<N, Data> = [args: Args<N>, options?: Omit<UseQueryOptions<Result<N>, Error, Data>, 'queryKey'>];

/** The items of the pages loaded so far. `ShowMore` loads the next. The last argument is the query. */
export function usePages<N extends Name>(
  name: N,
  args: Required<Args<N>> & unknown[],
  freshness?: { refetchInterval?: number; staleTime?: number; placeholderData?: typeof keepPreviousData },
): UseInfiniteQueryResult<Item<N>[]> {
  const [ids, query] = [args.slice(0, -1), args.at(-1) as object];
  return useInfiniteQuery({
    queryKey: keyOf(name, ...args, 'pages'),
    queryFn: ({ pageParam: cursor }) => call<Page<Item<N>>>(name, [...ids, { ...query, cursor }]),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    ...freshness,
  });
}

/** The callers' types have matched the arguments and the result to the name. */
function call<Value>(name: Name, args: unknown[]): Promise<Value> {
  const [resource, method] = name.split('.') as [keyof Client, never];
  return (client[resource][method] as (...args: unknown[]) => Promise<Value>)(...args);
}
