import { useQueryClient } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { useState, type ReactNode, type Ref } from 'react';
import type { ModelChoice } from '../../client/index.ts';
import { RolePicker } from '../agent/role-picker.tsx';
import { useClient } from '../app/client.tsx';
import { ModelPicker } from '../models/choice.tsx';
import { Composer, type ComposerHandle, type Outgoing } from './composer/composer.tsx';

/** A composer whose message begins a conversation. */
export function Starter({ topicId, ref }: { topicId?: string; ref?: Ref<ComposerHandle> }): ReactNode {
  const client = useClient();
  const queries = useQueryClient();
  const navigate = useNavigate();
  const [role, setRole] = useState<string>();
  const [choice, setChoice] = useState<ModelChoice>({});
  async function start(message: Outgoing): Promise<void> {
    const { conversationId } = await client.runs.start({ ...message, ...choice, topicId, role, trigger: 'console' });
    for (const queryKey of [['conversations'], ['runs']]) void queries.invalidateQueries({ queryKey });
    await navigate({ to: '/conversations/$conversationId', params: { conversationId } });
  }
  return (
    <Composer ref={ref} draftKey={topicId ?? 'new'} typing={{ role, model: choice.model }} onSend={start}>
      <RolePicker value={role} onChange={setRole} />
      <ModelPicker choice={choice} onChange={(chosen) => setChoice(chosen)} />
    </Composer>
  );
}
