import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useClient } from '../app/client.tsx';
import { Badge } from '../ui/index.ts';

export function NoticeCount(): ReactNode {
  const client = useClient();
  const { data } = useQuery({
    queryKey: ['automations', 'notices'],
    queryFn: () => client.automations.countNotices(),
    refetchInterval: 30_000,
  });
  return data?.count ? <Badge tone="warning">{data.count}</Badge> : null;
}
