import { useEffect, useState, type ReactNode } from 'react';
import type { Run, RunStatus } from '../../client/index.ts';
import { useFormat } from '../app/format.ts';
import { Badge, type Tone } from '../ui/index.ts';
import { useStrings } from './strings.ts';

const TONES: Record<RunStatus, Tone> = {
  queued: 'neutral',
  running: 'accent',
  completed: 'success',
  failed: 'danger',
  stopped: 'neutral',
};

export function StatusBadge({ run: { status, stopping, waitingOn } }: { run: Run }): ReactNode {
  const t = useStrings();
  if (status === 'running' && stopping) return <Badge tone="warning">{t.stopping}</Badge>;
  if (waitingOn) return <Badge tone="warning">{t.waitingOn(t.waits[waitingOn])}</Badge>;
  return (
    <Badge tone={TONES[status]}>
      {status === 'running' && <span className="size-1.5 animate-breathe rounded-full bg-current" />}
      {t.statuses[status]}
    </Badge>
  );
}

/** The time, renewed each second while `ticking`. */
export function useNow(ticking: boolean): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = ticking ? setInterval(() => setNow(Date.now()), 1000) : undefined;
    return () => clearInterval(timer);
  }, [ticking]);
  return now;
}

export function Duration({ run: { createdAt, endedAt } }: { run: Run }): ReactNode {
  const now = useNow(!endedAt);
  return useFormat().duration((endedAt ? Date.parse(endedAt) : now) - Date.parse(createdAt));
}
