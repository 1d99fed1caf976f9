import { Command, Option } from 'commander';
import type { Client } from '../client/index.ts';
import { connect } from './connect.ts';
import { formatRows, print, printJson, type Columns } from './output.ts';

/** After the client come the command's arguments, then its options. */
type Act<Args extends unknown[], Result> = (client: Client, ...args: Args) => Promise<Result>;

/** The parser of an option that may be repeated. */
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** Commander's command, with the few shapes that nearly all of ours have. */
export class Cli extends Command {
  override createCommand(name?: string): Cli {
    return new Cli(name);
  }

  /** `usage` is its name, and any arguments that need no description: `rm <name>`. */
  sub(usage: string, description: string, options?: { isDefault: true }): Cli {
    return this.command(usage, options).description(description);
  }

  choice(flags: string, description: string, choices: readonly string[], byDefault?: string): this {
    return this.addOption(new Option(flags, description).choices(choices).default(byDefault));
  }

  /** An action on the server. One that can refuse its arguments first uses `action`, and connects afterwards. */
  remote<Args extends unknown[]>(act: Act<Args, void>): this {
    return this.action(async (...args: unknown[]) => act(await connect(), ...(args as Args)));
  }

  /** An action whose result is shown to a person, or with `--json` printed whole. */
  result<Args extends unknown[], Result>(load: Act<Args, Result>, show: (result: Result) => void): this {
    return this.option('--json', 'print JSON').remote(async (client, ...args: Args) => {
      const result = await load(client, ...args);
      if (this.getOptionValue('json')) printJson(result);
      else show(result);
    });
  }

  table<Args extends unknown[], Item>(load: Act<Args, Item[]>, columns: Columns<Item>): this {
    return this.result(load, (items) => print(formatRows(items, columns)));
  }

  /** Adds `ls`, which also runs when no subcommand is named. */
  ls<Args extends unknown[], Item>(description: string, load: Act<Args, Item[]>, columns: Columns<Item>): Cli {
    return this.sub('ls', description, { isDefault: true }).table(load, columns);
  }
}
