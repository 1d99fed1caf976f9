import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { Channel } from '../../client/index.ts';
import { useClient } from '../app/client.tsx';

export const CHANNELS = ['channels'];

/** With `watch`, it follows what happens elsewhere: a worker connecting, a code being sent. */
export function useChannels({ watch = false } = {}): UseQueryResult<Channel[]> {
  const client = useClient();
  return useQuery({ queryKey: CHANNELS, queryFn: () => client.channels.list(), refetchInterval: watch && 2000 });
}
