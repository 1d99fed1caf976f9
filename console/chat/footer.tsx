import { memo, useEffect, type ReactNode } from 'react';
import type { Plan } from '../../client/index.ts';
import { LivePlan } from '../agent/plan.tsx';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useMe } from '../app/session.tsx';
import { ConversationModel } from '../models/choice.tsx';
import { Composer } from './composer/composer.tsx';
import { useChat } from './context.ts';

interface FooterProps {
  runId?: string;
  askerId?: string;
  plan?: Plan;
}

export const Footer = memo(function Footer({ runId, askerId, plan }: FooterProps): ReactNode {
  const { conversationId } = useChat();
  const steerable = useMe().member.id === askerId;
  const stop = useAction((id: string) => client.runs.stop(id));
  const stopping = stop.isPending || stop.isSuccess;
  const { reset } = stop;
  useEffect(() => reset(), [runId, reset]);
  return (
    <div className="mx-auto w-full max-w-3xl px-3 pb-3 sm:px-4 sm:pb-4">
      {plan && <LivePlan plan={plan} />}
      <Composer
        draftKey={conversationId}
        typing={{ conversationId }}
        run={runId ? { steerable, stopping, stop: () => stop.mutate(runId) } : undefined}
        onSend={(message) => client.runs.start({ ...message, conversationId, trigger: 'console' })}
      >
        <ConversationModel conversationId={conversationId} />
      </Composer>
    </div>
  );
});
