import type { ReactNode } from 'react';
import type { Automation, DeliveryStatus, FiringStatus } from '../../client/index.ts';
import { Badge, type Tone } from '../ui/index.ts';
import { useStrings } from './strings.ts';

type Status = Automation['status'] | FiringStatus | DeliveryStatus;

const TONES: Partial<Record<Status, Tone>> = {
  active: 'accent',
  started: 'accent',
  completed: 'success',
  delivered: 'success',
  failed: 'danger',
  missed: 'warning',
};

export function StatusBadge({ of: { status, notice } }: { of: { status: Status; notice?: string | null } }): ReactNode {
  const t = useStrings();
  if (notice) return <Badge tone="warning">{t.needsAttention}</Badge>;
  return <Badge tone={TONES[status]}>{t.statuses[status]}</Badge>;
}

/** For a row of a list. */
export function RowBadges({
  of,
}: {
  of: { status: Status; notice: string | null; last: { status: Status } | null };
}): ReactNode {
  const t = useStrings();
  return (
    <>
      {of.last?.status === 'failed' && <Badge tone="danger">{t.lastFailed}</Badge>}
      <StatusBadge of={of} />
    </>
  );
}
