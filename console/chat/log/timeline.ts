import type {
  Approval,
  AssistantMessage,
  EventOf,
  NoteMessage,
  ToolCall,
  ToolMessage,
  UserMessage,
} from '../../../client/index.ts';

interface Placed {
  id: string;
  runId: string;
  /** Of the event that made it. */
  seq: number;
}

/** The pieces of a message in the making. */
export interface Draft {
  attempt: number;
  text: string;
  reasoning: string;
  output: string;
  progress: string;
}

export interface AskEntry extends Placed {
  kind: 'ask';
  message: UserMessage;
}

export interface ReplyEntry extends Placed {
  kind: 'reply';
  /** The message that it answers, which a retry sends again. */
  ask?: UserMessage;
  draft?: Draft;
  message?: AssistantMessage;
}

export interface CallEntry extends Placed {
  kind: 'call';
  call: ToolCall;
  startedAt?: string;
  draft?: Draft;
  result?: ToolMessage;
  question?: { question: string; choices: string[] };
  wakesAt?: string;
  connection?: EventOf<'connection.requested'>;
  helperRunId?: string;
}

export interface ApprovalEntry extends Placed {
  kind: 'approval';
  approval: Approval;
}

export interface NoteEntry extends Placed {
  kind: 'note';
  message: NoteMessage;
}

export interface EndingEntry extends Placed {
  kind: 'ending';
  ask?: UserMessage;
  event: EventOf<'run.failed' | 'run.stopped'>;
}

/** What a retry or an edit took the place of. */
export interface ReplacedEntry extends Placed {
  kind: 'replaced';
  entries: Entry[];
}

/** One thing on the screen. Each kind has a view in `entries/entry.tsx`. */
export type Entry = AskEntry | ReplyEntry | CallEntry | ApprovalEntry | NoteEntry | EndingEntry | ReplacedEntry;
export type EntryOf<Kind extends Entry['kind']> = Extract<Entry, { kind: Kind }>;

export interface ActiveRun {
  id: string;
  /** Whom it acts as. Only they can steer it. */
  memberId?: string;
  retrying?: EventOf<'run.retrying'>;
  paused?: EventOf<'run.paused'>['reason'] | null;
  nearlySpent?: EventOf<'budget.warning'>['budget'];
}

export interface Timeline {
  entries: Entry[];
  /** Accepted, and waiting for their turn. */
  queued: EventOf<'message.accepted'>[];
  run?: ActiveRun;
  lastSeq: number;
}

export const EMPTY_TIMELINE: Timeline = { entries: [], queued: [], lastSeq: 0 };

export function findEntry<Kind extends Entry['kind']>(
  { entries }: Timeline,
  kind: Kind,
  id?: string,
): EntryOf<Kind> | undefined {
  return entries.findLast((entry): entry is EntryOf<Kind> => entry.kind === kind && (id ?? entry.id) === entry.id);
}

/** Whether the active run can do nothing until a person answers or a timer ends. */
export function isWaiting({ entries, run }: Timeline): boolean {
  if (run?.paused) return true;
  return entries.some((entry) => {
    if (entry.runId !== run?.id) return false;
    if (entry.kind === 'approval') return entry.approval.status === 'pending';
    return (
      entry.kind === 'call' && !entry.result && (entry.question ?? entry.wakesAt ?? entry.connection) !== undefined
    );
  });
}

/** Replaces the entry of that kind and id, or adds it at the end. Every other entry keeps its identity. */
export function put(timeline: Timeline, entry: Entry): Timeline {
  const { entries } = timeline;
  const index = entries.findLastIndex(({ id, kind }) => id === entry.id && kind === entry.kind);
  if (index !== -1) return { ...timeline, entries: entries.with(index, entry) };
  // A reply in the making stays last, since the log will have it after whatever comes meanwhile.
  const last = entries.at(-1);
  const end = last?.kind === 'reply' && !last.message ? entries.length - 1 : entries.length;
  return { ...timeline, entries: entries.toSpliced(end, 0, entry) };
}

export function without(timeline: Timeline, unwanted: (entry: Entry) => boolean): Timeline {
  return { ...timeline, entries: timeline.entries.filter((entry) => !unwanted(entry)) };
}
