import type { UseMutationResult } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { GitFork } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RetryMessageInput, UserMessage } from '../../../client/index.ts';
import { useAction } from '../../app/action.ts';
import { client } from '../../app/client.ts';
import { useMe } from '../../app/session.tsx';
import { IconButton, toast } from '../../ui/index.ts';
import { useChat } from '../context.ts';
import { useStrings } from '../strings.ts';

/** For a row of actions that shows when its message is pointed at, or has the focus. */
export const ON_HOVER =
  'opacity-0 transition-opacity group-hover:opacity-100 focus-within:opacity-100 has-aria-expanded:opacity-100 ' +
  'pointer-coarse:opacity-100';

/** Undefined for someone else's message. The server also refuses during a run. */
export function useRetry(ask?: UserMessage): UseMutationResult<unknown, Error, RetryMessageInput> | undefined {
  const { readOnly } = useChat();
  const mine = useMe().member.id === ask?.memberId;
  const retry = useAction<RetryMessageInput>((request) =>
    client.runs.retry(ask?.id ?? '', { ...request, trigger: 'console' }),
  );
  return mine && !readOnly ? retry : undefined;
}

export function ForkButton({ messageId }: { messageId: string }): ReactNode {
  const t = useStrings();
  const navigate = useNavigate();
  const fork = useAction(() => client.conversations.fork(messageId), {
    refresh: ['conversations'],
    onSuccess({ conversationId, exactFiles }) {
      toast(exactFiles ? t.forked : t.forkedRoughly);
      return navigate({ to: '/conversations/$conversationId', params: { conversationId } });
    },
  });
  if (useChat().readOnly) return null;
  return <IconButton size="sm" icon={GitFork} label={t.fork} disabled={fork.isPending} onClick={() => fork.mutate()} />;
}
