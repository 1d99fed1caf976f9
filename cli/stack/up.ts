import { loadConfig, type Config } from '../../core/platform/config.ts';
import { interruption } from '../exit.ts';
import { print, report } from '../output.ts';
import { nameSettingsAndModel, offerFirstSignIn } from './greeting.ts';
import { untilHealthy } from './index.ts';
import { describeDrift } from './state.ts';
import { describeStatus, readStatus } from './status.ts';
import { supervise } from './supervisor.ts';

export async function up({ detach }: { detach: boolean }): Promise<void> {
  const config = loadConfig();
  if (!detach && !readStatus(config.PERDURE_HOME).running && (await superviseHere(config))) return;
  print(describeStatus(await untilHealthy(config, report)));
  await nameSettingsAndModel(config.PERDURE_HOME, report);
  await offerFirstSignIn(config.PERDURE_HOME, print);
  const drift = describeDrift(config, (name) => name !== 'PERDURE_PORT' || Boolean(process.env[name]));
  if (drift) report(drift);
}

function superviseHere(config: Config): Promise<boolean> {
  const signal = interruption();
  signal.addEventListener('abort', () => report('Stopping'));
  async function greet(): Promise<void> {
    print(describeStatus(readStatus(config.PERDURE_HOME)));
    await nameSettingsAndModel(config.PERDURE_HOME, report);
    report('Give it a task from another terminal with `perdure run "…"`. Ctrl-C stops everything.');
    await offerFirstSignIn(config.PERDURE_HOME, print);
  }
  return supervise({ config, signal, report, onHealthy: () => void greet() });
}
