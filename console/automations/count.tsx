import type { ReactNode } from 'react';
import { useRead } from '../app/queries.ts';
import { Badge } from '../ui/index.ts';

export function NoticeCount(): ReactNode {
  const { data } = useRead('automations.countNotices', [], { refetchInterval: 30_000 });
  return data?.count ? <Badge tone="warning">{data.count}</Badge> : null;
}
