import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { programFile } from '../../../launcher/paths.js';
import { truncate } from '../../platform/text.ts';
import { readDocument } from './document.ts';
import { MAX_CHARACTERS, ONLY_THE_START, USE_THE_SANDBOX, type Job, type Outcome } from './job.ts';

// The reading process: one document in, one outcome out.

const [job] = (await once(process, 'message')) as [Job];
const watchdog = new Worker(programFile('reader-watchdog'), { workerData: job.limits });
await once(watchdog, 'online');
// Whatever a library asked for from here would pass no network rule.
globalThis.fetch = () => Promise.reject(new Error('The reader fetches nothing.'));

const outcome = await readDocument(readFileSync(0), job).then(bounded, () => ({
  problem: `It is damaged, or too odd to read. ${USE_THE_SANDBOX}`,
}));
process.send?.(outcome, () => process.exit());

function bounded(found: Outcome): Outcome {
  if (!('text' in found)) return found;
  const { title, text, notes } = found;
  return {
    title: truncate(title.replaceAll(/\s+/g, ' ').trim(), 200),
    text: truncate(text, MAX_CHARACTERS),
    notes: text.length > MAX_CHARACTERS ? [...notes, ONLY_THE_START] : notes,
  };
}
