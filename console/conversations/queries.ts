import { keepPreviousData, type UseInfiniteQueryResult } from '@tanstack/react-query';
import type { Conversation, ConversationsQuery } from '../../client/index.ts';
import { usePages } from '../app/queries.ts';

/** Others may start a group or answer in one. */
const REFRESH_MS = 15_000;

export function useConversations(filter: Partial<ConversationsQuery>): UseInfiniteQueryResult<Conversation[]> {
  return usePages('conversations.list', [filter], {
    placeholderData: keepPreviousData,
    refetchInterval: REFRESH_MS,
  });
}
