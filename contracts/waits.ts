// Every kind of wait. The workflow, the API's `waitingOn`, resuming and the operators' page all follow from this table.
// The names are in Temporal's histories, so they are permanent. No zod: workflows import this file.

interface WaitRules {
  /** Who or what ends it. Only a wait on `work` needs a worker meanwhile, and only one on a `person` can be forgotten. */
  endedBy: 'person' | 'operator' | 'time' | 'work';
  /** A new message from the person wakes the call. */
  endsOnMessage?: boolean;
  /** The event that says what the call waits for. It is sent again when the run is resumed. */
  event?: string;
}

/** The most urgent first: a run with several waits is shown under the first of them. */
const KINDS = {
  pause: { endedBy: 'operator' },
  approval: { endedBy: 'person' },
  answer: { endedBy: 'person', endsOnMessage: true, event: 'question.asked' },
  connection: { endedBy: 'person', endsOnMessage: true },
  timer: { endedBy: 'time', endsOnMessage: true, event: 'sleep.started' },
  helpers: { endedBy: 'work', event: 'helper.started' },
} as const satisfies Record<string, WaitRules>;

export type WaitKind = keyof typeof KINDS;
export const WAITS: Record<WaitKind, WaitRules> = KINDS;
export const WAIT_KINDS = Object.keys(KINDS) as WaitKind[];
export const WAIT_EVENTS = Object.values(KINDS).flatMap((kind) => ('event' in kind ? kind.event : []));
