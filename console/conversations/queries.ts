import { keepPreviousData, type UseInfiniteQueryResult } from '@tanstack/react-query';
import type { Conversation, ConversationsQuery } from '../../client/index.ts';
import { useClient } from '../app/client.tsx';
import { usePages } from '../app/pages.ts';

/** Others may start a group or answer in one. */
const REFRESH_MS = 15_000;

/** Every query about conversations has a key that starts with `conversations`. */
export function useConversations(filter: Partial<ConversationsQuery>): UseInfiniteQueryResult<Conversation[]> {
  const client = useClient();
  return usePages(['conversations', 'list', filter], (page) => client.conversations.list({ ...filter, ...page }), {
    placeholderData: keepPreviousData,
    refetchInterval: REFRESH_MS,
  });
}
