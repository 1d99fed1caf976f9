import { pipeline } from 'node:stream/promises';
import { ADDRESSES, type Address } from '../../client/addresses.ts';
import { parseExact, stringifyExact } from '../../client/index.ts';
import type { Cli } from '../command.ts';
import { connect } from '../connect.ts';
import { UsageError } from '../exit.ts';
import { formatTable, print } from '../output.ts';

type Methods = Record<string, Record<string, (...args: unknown[]) => unknown>>;

/** Uploads and terminals have commands of their own. */
const CALLABLE = new Map<string, Address>(
  Object.entries(ADDRESSES)
    .flatMap(([resource, own]) =>
      Object.entries<Address>(own).map(([name, to]) => [`${resource}.${name}`, to] as const),
    )
    .filter(([name, [, , manner]]) => manner?.body !== 'bytes' && name !== 'terminals.attach'),
);

export function addCallCommand(program: Cli): void {
  program
    .sub('call', 'Call any method of the typed client and print its answer, or list the methods')
    .argument('[method]', 'such as topics.change')
    .argument('[arguments...]', 'its ids and values, then its other fields as a JSON object')
    .action((name: string | undefined, given: string[]) =>
      name
        ? call(name, given)
        : print(formatTable([...CALLABLE].map(([each, to]) => [usageOf(each, to), to[0], to[1]]))),
    );
}

async function call(name: string, given: string[]): Promise<void> {
  const address = CALLABLE.get(name);
  if (!address) throw new UsageError(`There is no method ${name}. \`perdure call\` lists them.`);
  const args = given.map(readArgument);
  const [ids, plain] = [idsOf(address).length, address[2]?.positional ? 1 : 0];
  if (args.length < ids || args.slice(ids + plain).some((fields) => typeof fields !== 'object')) {
    throw new UsageError(`Use \`perdure call ${usageOf(name, address)}\`, with any other fields as a JSON object.`);
  }
  const [resource = '', method = ''] = name.split('.');
  const answer = await ((await connect()) as unknown as Methods)[resource]?.[method]?.(...args);
  if (answer instanceof Response) return pipeline(answer.body ?? [], process.stdout);
  const values = address[2]?.returns === 'events' ? (answer as AsyncIterable<unknown>) : [answer];
  for await (const value of values) if (value !== undefined) print(stringifyExact(value));
}

function idsOf([, path]: Address): string[] {
  return path.match(/(?<=:)\w+/g) ?? [];
}

function usageOf(name: string, address: Address): string {
  return [
    name,
    ...idsOf(address)
      .concat(address[2]?.positional ?? [])
      .map((each) => `<${each}>`),
  ].join(' ');
}

function readArgument(text: string): unknown {
  try {
    return /^([{[]|true$|false$)/.test(text) ? parseExact(text) : text;
  } catch {
    throw new UsageError(`This argument begins like JSON, but is none: ${text}`);
  }
}
