import { hash } from 'node:crypto';
import { derivedId } from '../../platform/ids.ts';
import { changeRun, updateRun } from '../../runs/active-run.ts';
import type { Entry } from '../../runs/transcript.ts';
import type { CheckResult } from '../../waits/checks.ts';
import type { Agent } from '../agent.ts';
import type { Step } from './step.ts';

const WARN_AT = 3;
const STOP_AT = 6;
/** The longest cycle of rounds that is recognised. */
const MAX_PERIOD = 4;

const WARNING = `You have done the same thing ${WARN_AT} times in a row, with the same result. It will not change by itself. Try something else, or say what is in your way. To wait for something, use sleep.`;
const STOPPED = `The agent did the same thing ${STOP_AT} times in a row with the same result, though it was warned.`;

const fingerprints = new WeakMap<Entry, string>();

/** Warns a model that goes round in circles, and fails its run if it goes on. */
export async function guardAgainstLoops({ db }: Agent, step: Step): Promise<CheckResult> {
  const { ref, run, entries } = step;
  if (entries.at(-1)?.message.role !== 'tool') return undefined;
  const rounds = recentRounds(step);
  const stop = repeats(rounds, STOP_AT);
  if (!stop && !(repeats(rounds, WARN_AT) && !repeats(rounds.slice(1), WARN_AT))) return undefined;
  await changeRun(db, ref, async (log, current) => {
    if (current.lastSeq !== run.lastSeq) return;
    const id = derivedId('msg', run.id, run.step, 'loop');
    log.addMessage(run.id, { id, role: 'note', subject: 'loop', text: stop ? STOPPED : WARNING });
    if (!stop) return;
    await updateRun(log.tx, run.id, {
      errorCode: 'loop',
      error: `${STOPPED} Tell it what to do instead, or resume the run.`,
    });
  });
  return 'again';
}

/** Newest first, each as a fingerprint of its calls and their results, back to whatever gave the model a fresh start. */
function recentRounds({ entries, setup }: Step): string[] {
  const rounds: string[] = [];
  let results: string[] = [];
  for (let index = entries.length - 1; rounds.length < STOP_AT * MAX_PERIOD; index--) {
    const entry = entries[index];
    if (!entry || entry.message.role === 'user' || entry.message.text === STOPPED) break;
    if (entry.message.role === 'tool') results.push(fingerprint(entry));
    if (entry.message.role !== 'assistant') continue;
    if (entry.message.calls.some(({ name }) => setup.tools.byName.get(name)?.mayRepeat)) break;
    rounds.push([fingerprint(entry), ...results.sort()].join());
    results = [];
  }
  return rounds;
}

function fingerprint(entry: Entry): string {
  const { message } = entry;
  const content =
    message.role === 'assistant' ? message.calls.map((call) => call.name + call.arguments).join() : message.text;
  const known = fingerprints.get(entry) ?? hash('sha1', content);
  fingerprints.set(entry, known);
  return known;
}

function repeats(rounds: string[], times: number): boolean {
  return Array.from({ length: MAX_PERIOD }, (_, index) => index + 1).some(
    (period) =>
      rounds.length >= period * times &&
      rounds.slice(0, period * times).every((round, index) => round === rounds[index % period]),
  );
}
