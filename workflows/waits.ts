import { condition, defineSignal, setCurrentDetails, setHandler, upsertSearchAttributes } from '@temporalio/workflow';
import { WAIT_KINDS, type WaitKind } from '../contracts/waits.ts';
import { APPROVAL_SIGNAL, WAKE_SIGNAL, type ApprovalSignal, type Wait } from '../contracts/workflows.ts';
import { WAITING_ON } from './activities.ts';

export interface Waits {
  /** Returns when a signal names the wait, its time is up, or `isOver`. The activity that follows finds out which. */
  until(wait: Wait, isOver?: () => boolean): Promise<ApprovalSignal | undefined>;
  /** Shows operators what the run waits on while the promise is open. */
  during<T>(wait: Wait, waiting: Promise<T>): Promise<T>;
  /** Call between steps. */
  forgetSignals(): void;
}

/** A signal is only a reason to look at Postgres, so one that is forged, repeated, late or malformed does no harm. */
export function createWaits(): Waits {
  const signals = new Map<unknown, ApprovalSignal | undefined>();
  const open = new Set<Wait>();
  let shown: WaitKind | undefined;

  setHandler(defineSignal<[{ callId?: unknown }?]>(WAKE_SIGNAL), (input) => void signals.set(input?.callId, undefined));
  setHandler(defineSignal<[Record<keyof ApprovalSignal, unknown>?]>(APPROVAL_SIGNAL), (input) => {
    const { approvalId, decision, reason } = input ?? {};
    if (typeof approvalId !== 'string' || (decision !== 'approve' && decision !== 'reject')) return;
    signals.set(approvalId, {
      approvalId,
      decision,
      ...(typeof reason === 'string' && { reason: reason.slice(0, 2000) }),
    });
  });

  function show(): void {
    const waits = [...open];
    setCurrentDetails(waits.map(({ on, id }) => `- Waits on ${on}: \`${id}\``).join('\n'));
    const urgent = WAIT_KINDS.find((kind) => waits.some(({ on }) => on === kind));
    if (urgent !== shown) upsertSearchAttributes([{ key: WAITING_ON, value: urgent ?? null }]);
    shown = urgent;
  }

  async function during<T>(wait: Wait, waiting: Promise<T>): Promise<T> {
    open.add(wait);
    show();
    try {
      return await waiting;
    } finally {
      open.delete(wait);
      show();
    }
  }

  return {
    during,
    async until(wait, isOver = () => false) {
      const woken = (): boolean => signals.has(wait.id) || isOver();
      const { seconds } = wait;
      await during<unknown>(
        wait,
        seconds === undefined ? condition(woken) : condition(woken, Math.max(1, Math.ceil(seconds * 1000))),
      );
      const signal = signals.get(wait.id);
      signals.delete(wait.id);
      return signal;
    },
    forgetSignals: () => signals.clear(),
  };
}
