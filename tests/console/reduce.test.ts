import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import type { LoggedEvent, RunEvent } from '../../client/index.ts';
import { reduce } from '../../console/chat/log/reduce.ts';
import { EMPTY_TIMELINE, findEntry, isWaiting, type Timeline } from '../../console/chat/log/timeline.ts';
import { spansOf } from '../../console/runs/spans.ts';

type Sketch = { type: RunEvent['type'] } & Record<string, unknown>;

const started = (runId = 'run_1'): Sketch => ({ type: 'run.started', runId });
const asked = (id: string): Sketch => ({ type: 'message.created', message: { id, role: 'user', text: id } });
const replied = (id: string, ...callIds: string[]): Sketch => ({
  type: 'message.created',
  message: { id, role: 'assistant', text: id, calls: callIds.map((callId) => ({ id: callId, name: 'bash' })) },
});
const piece = (text: string, offset = 0, attempt = 1): Sketch => ({
  type: 'message.delta',
  messageId: 'reply',
  channel: 'text',
  text,
  offset,
  attempt,
});

/** Numbers the logged events, one a second. */
function log(...sketches: Sketch[]): RunEvent[] {
  let seq = 0;
  return sketches.map((sketch) => {
    const place = sketch.type === 'message.delta' ? {} : { seq: ++seq, at: new Date(seq * 1000).toISOString() };
    return { runId: 'run_1', conversationId: 'cnv_1', ...place, ...sketch } as RunEvent;
  });
}

const show = (...sketches: Sketch[]) => log(...sketches).reduce(reduce, EMPTY_TIMELINE);
const kinds = ({ entries }: Timeline) => entries.map(({ kind }) => kind);
const draftOf = (timeline: Timeline) => findEntry(timeline, 'reply')?.draft?.text;

test('pieces that are repeated or overlap, as after reconnecting, make the text once', async () => {
  const cuts = fc.array(fc.record({ length: fc.integer({ min: 1, max: 9 }), back: fc.nat(20) }), { minLength: 1 });
  await fc.assert(
    fc.property(fc.string({ minLength: 1, unit: 'grapheme' }), cuts, (text, steps) => {
      const pieces: Sketch[] = [];
      for (let sent = 0; sent < text.length;) {
        const { length, back } = steps[pieces.length % steps.length]!;
        const from = Math.max(sent - back, 0);
        sent += length;
        pieces.push(piece(text.slice(from, sent), from));
      }
      expect(draftOf(show(started(), ...pieces, pieces[0]!))).toBe(text);
    }),
    { seed: 4 },
  );
});

test('a later attempt withdraws the text of an earlier one, whose late pieces are ignored', () => {
  expect(draftOf(show(started(), piece('first'), piece('second', 0, 2), piece(' try, late', 5)))).toBe('second');
  const failing = [started(), piece('first'), { type: 'run.retrying', error: 'Busy' } as const];
  expect(show(...failing)).toMatchObject({ entries: [], run: { retrying: { error: 'Busy' } } });
  expect(show(...failing, piece('second', 0, 2)).run?.retrying).toBeUndefined();
});

test('a stored reply replaces its pieces, and the entries before it stay the same objects', () => {
  const events = log(started(), asked('ask'), piece('par'), replied('reply', 'call'), piece('tial', 3));
  const before = events.slice(0, 3).reduce(reduce, EMPTY_TIMELINE);
  const after = events.slice(3).reduce(reduce, before);
  expect(kinds(after)).toEqual(['ask', 'reply', 'call']);
  expect(draftOf(after)).toBeUndefined();
  expect(after.entries[0]).toBe(before.entries[0]);
});

test('a note that comes while a reply streams stands before it, as it will in the log', () => {
  const noted = { type: 'message.created', message: { id: 'note', role: 'note' } } as const;
  const streaming = [started(), asked('ask'), piece('par'), noted];
  expect(kinds(show(...streaming))).toEqual(['ask', 'note', 'reply']);
  expect(kinds(show(...streaming, replied('reply', 'call')))).toEqual(['ask', 'note', 'reply', 'call']);
});

test('an event that comes twice, or is of an unknown type, adds nothing', () => {
  const events = log(started(), asked('ask'), { type: 'from.the.future' as RunEvent['type'] });
  expect([...events, ...events].reduce(reduce, EMPTY_TIMELINE)).toEqual({
    ...show(started(), asked('ask')),
    lastSeq: 3,
  });
});

test('withdrawing a queued message leaves the active run alone', () => {
  const queued = { type: 'message.accepted', runId: 'run_2', messageId: 'next' } as const;
  const timeline = show(started(), piece('text'), queued, { type: 'run.stopped', runId: 'run_2' });
  expect(timeline).toMatchObject({ queued: [], run: { id: 'run_1' } });
  expect(kinds(timeline)).toEqual(['reply']);
});

test('a retry folds away what it replaces, and resuming takes the failure back', () => {
  const failed = [started(), asked('one'), replied('answer'), asked('two'), { type: 'run.failed' } as const];
  expect(kinds(show(...failed, { type: 'run.resumed' }))).toEqual(['ask', 'reply', 'ask']);
  const rewound = show(...failed, { type: 'conversation.rewound', fromSeq: 4 }, asked('edited'));
  expect(kinds(rewound)).toEqual(['ask', 'reply', 'replaced', 'ask']);
  expect(findEntry(rewound, 'replaced')?.entries.map(({ kind }) => kind)).toEqual(['ask', 'ending']);
});

test('a page that begins in the middle of a step still shows its call', () => {
  const timeline = show(
    { type: 'tool.completed', callId: 'earlier', message: { text: '' } },
    { type: 'tool.started', callId: 'call', name: 'bash', title: 'ls' },
    { type: 'tool.completed', callId: 'call', message: { text: 'a.txt' } },
  );
  expect(timeline.entries).toMatchObject([{ call: { title: 'ls' }, result: { text: 'a.txt' } }]);
});

test("a run's timeline gives each step and call its own stretch of time", () => {
  const events = log(
    started(),
    asked('ask'),
    replied('first', 'call'),
    { type: 'tool.started', callId: 'call', name: 'bash', title: 'ls' },
    { type: 'message.accepted' },
    { type: 'tool.completed', callId: 'call', message: { text: 'a.txt' } },
    replied('second'),
  );
  const stretches = spansOf(events as LoggedEvent[]).map(({ kind, from, to }) => `${kind} ${from}-${to}`);
  expect(stretches).toEqual(['message 2000-2000', 'step 2000-3000', 'tool 4000-6000', 'step 6000-7000']);
});

test('a run whose call needs an account shows as waiting, until the call starts again', () => {
  const calling = { type: 'tool.started', callId: 'call_1', name: 'bash' } as const;
  const asking = [started(), replied('reply', 'call_1'), calling];
  const needsAccount = { type: 'connection.requested', callId: 'call_1' } as const;
  expect(isWaiting(show(...asking))).toBe(false);
  expect(isWaiting(show(...asking, needsAccount))).toBe(true);
  expect(isWaiting(show(...asking, needsAccount, calling))).toBe(false);
});
