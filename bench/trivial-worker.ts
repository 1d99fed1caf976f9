// The product's worker with one more tool, which does nothing, so that a step's time is all the engine's.
import { z } from 'zod';
import { runWorker } from '../activities/worker.ts';
import { loadConfig } from '../core/platform/config.ts';
import { defineTool } from '../core/tools/tool.ts';

const echo = defineTool({
  name: 'echo',
  description: 'Returns its argument.',
  input: z.object({ command: z.string() }),
  effect: 'none',
  title: () => 'Echo',
  run: ({ command }) => Promise.resolve({ text: command }),
});

await runWorker(loadConfig(), [echo], () => process.send?.('ready'));
process.exit();
