import type { ReactNode } from 'react';
import { useRead } from '../app/queries.ts';
import { Badge } from '../ui/index.ts';

/** Asked for, not streamed: a browser has only six connections to a server, and each open chat holds one. */
export const LIVE = { refetchInterval: 2000, refetchOnWindowFocus: true };

export function ApprovalCount(): ReactNode {
  const { data } = useRead('approvals.count', [], LIVE);
  return data?.pending ? <Badge tone="warning">{data.pending}</Badge> : null;
}
