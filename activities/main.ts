import { loadConfig } from '../core/platform/config.ts';
import { messageOf } from '../core/platform/errors.ts';
import { createLogger } from '../core/platform/log.ts';
import { runWorker } from './worker.ts';

await runWorker(loadConfig(), [], () => process.send?.('ready')).catch((error: unknown) => {
  createLogger('worker').fatal({ err: error }, messageOf(error));
  // What it has opened so far would keep it alive, doing no work.
  process.exit(1);
});
process.exit();
